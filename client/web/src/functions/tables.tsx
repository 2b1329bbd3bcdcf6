// The flat profile and the call table.
import type { JSX } from "react";
import { api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { TextField } from "../components/Fields";
import type { Column, Row } from "../components/grid";
import { Loaded } from "../components/States";
import { numberText, wordOf } from "../format";
import { FunctionOrder, Relation, type FunctionProfile } from "../gen/fabscope/v1/function_pb";
import { TimeUnit } from "../gen/fabscope/v1/trace_pb";
import { lastPart, setParams, useIdParam, useParam } from "../url";

const MAX_ROWS = 2000;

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

function timeScale({ unit }: FunctionProfile, symbol: "ms" | "µs") {
  const size = unit === TimeUnit.CYCLES ? 1 : symbol === "ms" ? 1e6 : 1e3;
  return {
    column: (id: string, title: string): Column => ({
      id,
      title,
      unit: size === 1 ? "cycles" : symbol,
    }),
    of: (ticks: number | undefined) => (ticks === undefined ? undefined : ticks / size),
  };
}

const countOf = (count: bigint | undefined) => (count === undefined ? undefined : Number(count));
const moreNote = (token: string) =>
  token ? [`These are the first ${numberText(MAX_ROWS)} rows; Find searches all.`] : [];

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
  const [ms, us] = [timeScale(profile, "ms"), timeScale(profile, "µs")];
  return (
    <Loaded
      query={useCall(api.listFunctions, { run, query, pageSize: MAX_ROWS }, { keep: true })}
      what="the flat profile"
    >
      {({ functions, nextPageToken }) => (
        <DataTable
          cell={nameCell}
          tools={
            <TextField param="functions.find" label="Find in the flat profile" placeholder="Find" />
          }
          grid={{
            id: "functions",
            title: "Flat profile",
            columns: [
              { id: "name", title: "Function" },
              { id: "self_pct", title: "Self", unit: "%" },
              ms.column("self", "Self"),
              ms.column("total", "Total"),
              { id: "calls", title: "Calls" },
              us.column("self_per_call", "Self per call"),
              us.column("total_per_call", "Total per call"),
              { id: "cycle", title: "Cycle" },
              { id: "source", title: "Source" },
            ],
            rows: functions.map((each) => ({
              id: each.id,
              name: each.name,
              self_pct: each.selfPct,
              self: ms.of(each.selfTime),
              total: ms.of(each.totalTime),
              calls: countOf(each.calls),
              self_per_call: us.of(each.selfTimePerCall),
              total_per_call: us.of(each.totalTimePerCall),
              cycle: String(each.cycle || ""),
              source: lastPart(each.file) + (each.line ? `:${each.line}` : ""),
            })),
            emptyReason: "No function matches.",
            notes: [...moreNote(nextPageToken), ...profile.notes],
          }}
        />
      )}
    </Loaded>
  );
}

export function CallTable({ run, profile }: Props): JSX.Element {
  const [find] = useParam("calls.find");
  const id = countOf(useIdParam("function"));
  const query = {
    profile: profile.name,
    patterns: find ? [find] : [],
    // The field has 32 bits, and a typed link may have more.
    id: id === undefined ? id : id | 0,
  };
  const ms = timeScale(profile, "ms");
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
      query={useCall(api.listCalls, { run, query, pageSize: MAX_ROWS }, { keep: true })}
      what="the call table"
    >
      {({ rows, nextPageToken }) => (
        <DataTable
          unsorted
          cell={nameCell}
          tools={tools}
          firstRows={60}
          rowClass={({ relation }) => (relation === "self" ? "lead" : "follower")}
          grid={{
            id: "calls",
            title: "Call table",
            columns: [
              { id: "name", title: "Function" },
              { id: "relation", title: "Relation" },
              { id: "total_pct", title: "Total", unit: "%" },
              ms.column("self", "Self"),
              ms.column("children", "Children"),
              { id: "calls", title: "Calls" },
              { id: "all", title: "Of all" },
              { id: "recursive", title: "Recursive" },
            ],
            rows: rows.map((row) => ({
              id: row.id,
              name: row.name,
              relation: wordOf(Relation, row.relation),
              total_pct: row.totalPct,
              self: ms.of(row.selfTime),
              children: ms.of(row.childTime),
              calls: countOf(row.calls),
              all: countOf(row.calleeCalls),
              recursive: Number(row.recursiveCalls) || undefined,
            })),
            emptyReason: "No function matches.",
            notes: moreNote(nextPageToken),
          }}
        />
      )}
    </Loaded>
  );
}
