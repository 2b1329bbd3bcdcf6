// The flat profile and the call table.
import type { JSX } from "react";
import { api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { TextField } from "../components/Fields";
import type { Row } from "../components/grid";
import { Loaded } from "../components/States";
import { FunctionOrder, type FunctionProfile } from "../gen/fabscope/v1/function_pb";
import { setParams, useIdParam, useParam } from "../url";
import { functionGrid } from "./functionGrid";

const PAGE = { pageSize: 2000, withTables: true };

// The server sorts too, so that the rows that it sends are the right ones.
const ORDERS = new Map([
  ["self", FunctionOrder.SELF],
  ["self_pct", FunctionOrder.SELF],
  ["total", FunctionOrder.TOTAL],
  ["calls", FunctionOrder.CALLS],
  ["self_per_call", FunctionOrder.SELF_PER_CALL],
  ["total_per_call", FunctionOrder.TOTAL_PER_CALL],
  ["name", FunctionOrder.NAME],
]);

interface Props {
  run: string;
  profile: FunctionProfile;
}

function nameCell({ id, name }: Row, column: string) {
  if (column !== "name" || id === undefined) return undefined;
  const show = () => {
    setParams({ function: id, "calls.find": null });
    document.querySelector('[aria-label="Call table"]')?.scrollIntoView({ block: "nearest" });
  };
  return (
    <button className="link" title="Show its parents and children" onClick={show}>
      {name}
    </button>
  );
}

export function FlatProfile({ run, profile }: Props): JSX.Element {
  const [find] = useParam("functions.find");
  const [sort] = useParam("functions.sort");
  const order = ORDERS.get(sort.replace(/^-/, ""));
  const reverse = order !== undefined && sort.startsWith("-") === (order === FunctionOrder.NAME);
  const query = { profile: profile.name, patterns: find ? [find] : [], order, reverse };
  return (
    <Loaded
      query={useCall(api.listFunctions, { run, query, ...PAGE }, { keep: true })}
      what="the flat profile"
    >
      {({ functions, tables, nextPageToken }) => (
        <DataTable
          cell={nameCell}
          tools={
            <TextField param="functions.find" label="Find in the flat profile" placeholder="Find" />
          }
          grid={functionGrid(
            { id: "functions", title: "Flat profile" },
            tables[0],
            functions,
            nextPageToken !== "",
          )}
        />
      )}
    </Loaded>
  );
}

export function CallTable({ run, profile }: Props): JSX.Element {
  const [find] = useParam("calls.find");
  const id = useIdParam("function");
  const query = {
    profile: profile.name,
    patterns: find ? [find] : [],
    // The field has 32 bits, and a typed link may have more.
    id: id === undefined ? id : Number(BigInt.asIntN(32, id)),
  };
  const tools = (
    <>
      <TextField
        param="calls.find"
        label="Find in the call table"
        placeholder="Find"
        clears={["function"]}
      />
      {id !== undefined && (
        <button className="link" onClick={() => setParams({ function: null })}>
          Show all functions
        </button>
      )}
    </>
  );
  return (
    <Loaded
      query={useCall(api.listCalls, { run, query, ...PAGE }, { keep: true })}
      what="the call table"
    >
      {({ rows, tables, nextPageToken }) => (
        <DataTable
          unsorted
          cell={nameCell}
          tools={tools}
          firstRows={60}
          rowClass={({ relation }) => (relation === "self" ? "lead" : "follower")}
          grid={functionGrid(
            { id: "calls", title: "Call table" },
            tables[0],
            rows,
            nextPageToken !== "",
          )}
        />
      )}
    </Loaded>
  );
}
