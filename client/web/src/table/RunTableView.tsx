import { useMemo, type JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { TextField } from "../components/Fields";
import type { Row } from "../components/grid";
import { Loaded, Notice } from "../components/States";
import type { RunTable } from "../gen/fabscope/v1/dashboard_pb";
import { parseBound, parseMetric, type Bound } from "../metricNames";
import { diffLink, lastPart, linkTo, pushParams, useParam } from "../url";
import { gridOfRuns, isLabel } from "./columns";
import { SweepPlot } from "./SweepPlot";

export interface TableScope {
  parent: string;
  filter: string;
  where: Bound[];
}

function RunCell({ name, base }: { name: string; base: string }) {
  return (
    <>
      <Link href={linkTo(name)}>{lastPart(name)}</Link>{" "}
      <button
        className="badge"
        aria-pressed={name === base}
        aria-label={`Relative to ${lastPart(name)}`}
        onClick={() => pushParams({ base: name === base ? "" : lastPart(name) })}
      >
        {name === base ? "the base" : "as base"}
      </button>
      {base && name !== base && <Link href={diffLink(base, name)}>diff</Link>}
    </>
  );
}

interface AnswerProps {
  table: RunTable;
  scope: TableScope;
  /** Joined by line ends, so that equal lists are equal. */
  labels: string;
  base: string;
}

function Answer({ table, scope, labels, base }: AnswerProps) {
  const grid = useMemo(
    () => gridOfRuns(table, labels.split("\n").filter(Boolean), base !== ""),
    [table, labels, base],
  );
  const cell = (row: Row, column: string) =>
    column === "run" ? <RunCell name={String(row.name)} base={base} /> : undefined;
  return (
    <>
      <DataTable grid={grid} cell={cell} firstRows={50} isSelected={(row) => row.name === base} />
      <SweepPlot table={table} grid={grid} scope={scope} base={base} />
    </>
  );
}

interface Props {
  project: string;
  filter: string;
  columns: string[];
}

export function RunTableView({ project, filter, columns }: Props): JSX.Element {
  const [whereText] = useParam("where");
  const [baseId] = useParam("base");
  const base = baseId && `${project}/runs/${baseId}`;
  const bounds = whereText
    .split(/\s+AND\s+/i)
    .filter((part) => part.trim())
    .map(parseBound);
  const where = bounds.filter((bound) => bound !== undefined);
  const isReadable = where.length === bounds.length;
  const scope = { parent: project, filter, where };
  const metrics = columns.filter((name) => !isLabel(name)).map(parseMetric);
  const query = useCall(
    api.getRunTable,
    isReadable ? { ...scope, metrics, baselineRun: base } : null,
    { keep: true },
  );
  return (
    <>
      <div className="toolbar">
        <TextField
          param="where"
          label="Bounds"
          placeholder="Bounds, such as: timing.wns_ns >= 0 AND area.lut < 50000"
          invalid={!isReadable}
          wide
          onEnter
        />
      </div>
      {isReadable ? (
        <Loaded query={query} what="the table">
          {(table) => (
            <Answer
              table={table}
              scope={scope}
              labels={columns.filter(isLabel).join("\n")}
              base={base}
            />
          )}
        </Loaded>
      ) : (
        <Notice tone="bad">{"Write each bound as a metric, one of < <= > >= and a number."}</Notice>
      )}
    </>
  );
}
