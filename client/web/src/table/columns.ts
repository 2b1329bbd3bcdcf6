// The columns that a table of runs is asked for: metrics, and labels as `labels.KEY`.
import type { Column, Grid, Row } from "../components/grid";
import { columnsOf } from "../components/grid";
import { shortCommit, wordOf } from "../format";
import type { RunTable, TableRun } from "../gen/fabscope/v1/dashboard_pb";
import { RunStatus } from "../gen/fabscope/v1/run_pb";
import { lastPart } from "../url";

export const LABEL = "labels.";
export const isLabel = (name: string): boolean => name.startsWith(LABEL);

// A user's metric may be called `run` or `test`.
export const idOfMetric = (name: string): string => `metric:${name}`;

function rowOf(
  { name, run, values, changePcts }: TableRun,
  table: RunTable,
  labels: string[],
): Row {
  const row: Row = {
    name,
    run: lastPart(name),
    test: run?.test,
    commit: shortCommit(run?.commit ?? ""),
    status: run?.excluded
      ? "excluded"
      : run?.copyOf
        ? "stale"
        : wordOf(RunStatus, run?.status ?? 0),
  };
  const own = new Map(Object.entries(run?.labels ?? {}));
  for (const label of labels) row[label] = own.get(label.slice(LABEL.length));
  table.columns.forEach((column, i) => {
    const [value, change] = [values[i]?.kind, changePcts[i]?.kind];
    if (value?.case === "numberValue") row[idOfMetric(column.name)] = value.value;
    if (change?.case === "numberValue") row[`change:${column.name}`] = change.value;
  });
  return row;
}

export function gridOfRuns(table: RunTable, labels: string[], isRelative: boolean): Grid {
  const figures = table.columns.flatMap(({ name, unit }): Column[] => [
    { id: idOfMetric(name), title: name, unit },
    ...(isRelative ? [{ id: `change:${name}`, title: `Change of ${name}`, unit: "%" }] : []),
  ]);
  const caveats = table.runs.flatMap(({ name, doubtfulColumns }) =>
    doubtfulColumns.map((i) => `${table.columns[i]?.name} of ${lastPart(name)}`),
  );
  const more = caveats.length > 5 ? `, and ${caveats.length - 5} more` : "";
  return {
    id: "runs",
    title: "Runs",
    columns: [
      ...columnsOf("Run", "Test", "Commit", "Status"),
      ...labels.map((label) => ({ id: label, title: label.slice(LABEL.length) })),
      ...figures,
    ],
    rows: table.runs.map((run) => rowOf(run, table, labels)),
    emptyReason: "No run matches.",
    caveats: caveats.length
      ? [`Incomplete or wrong: ${caveats.slice(0, 5).join(", ")}${more}.`]
      : [],
    notes: table.notes,
  };
}
