import { useMemo, type JSX } from "react";
import { counted, wordOf } from "../format";
import { Source, type Table } from "../gen/fabscope/v1/table_pb";
import { DataTable, type DataTableProps } from "./DataTable";
import { gridOf, type Grid } from "./grid";
import { Prose } from "./States";

/** The server's tables. Those without rows come last, folded, with what would fill them. */
export function Tables({
  tables,
  cell,
}: {
  tables: Table[];
  cell?: (grid: Grid) => DataTableProps["cell"];
}): JSX.Element {
  const grids = useMemo(
    () =>
      tables.map((table, i) => {
        // Both sources may have a table of one id.
        const isRepeat = tables.findIndex(({ id }) => id === table.id) < i;
        return {
          ...gridOf(table),
          id: isRepeat ? `${table.id}_${wordOf(Source, table.source)}` : table.id,
        };
      }),
    [tables],
  );
  const empty = grids.filter((grid) => grid.rows.length === 0);
  return (
    <>
      {grids.map(
        (grid, i) => grid.rows.length > 0 && <DataTable key={i} grid={grid} cell={cell?.(grid)} />,
      )}
      {empty.length > 0 && (
        <details>
          <summary>{counted(empty.length, "table")} without data</summary>
          <ul>
            {empty.map((grid, i) => (
              <li key={i}>
                <b>{grid.title}.</b> <Prose text={grid.emptyReason ?? ""} />
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}
