import { useMutation } from "@tanstack/react-query";
import {
  getCoreRowModel,
  getSortedRowModel,
  useReactTable,
  type ColumnDef,
} from "@tanstack/react-table";
import { useMemo, type JSX, type ReactNode } from "react";
import { counted, matchesPattern, numberText } from "../format";
import { Source } from "../gen/fabscope/v1/table_pb";
import { useParam } from "../url";
import { TextField } from "./Fields";
import { downloadCsv, headingOf, type Column, type Grid, type Row, type Value } from "./grid";
import { Failure, Notices, Prose } from "./States";

const FIRST_ROWS = 25;

export interface DataTableProps {
  grid: Grid;
  /** Replaces a cell's text, unless it returns undefined. */
  cell?: (row: Row, column: string) => ReactNode;
  rowClass?: (row: Row) => string | undefined;
  /** Such a row is shown even if it comes after the first ones. */
  isSelected?: (row: Row) => boolean;
  /** Controls that choose the rows. They replace the table's own search. */
  tools?: ReactNode;
  /** The order of the rows means something. */
  unsorted?: boolean;
  firstRows?: number;
  /** For the CSV, where the grid is one page of a list. */
  allRows?: () => Promise<Row[]>;
}

/** A moment needs its small digits, however late it is. */
const MOMENT_COLUMNS = new Set(["start", "start_ms", "start_cycles"]);

function textOf(value: Value, id: string, unit: string | undefined): string {
  if (typeof value !== "number") return value ?? "–";
  if (MOMENT_COLUMNS.has(id)) return value.toLocaleString("en", { maximumFractionDigits: 3 });
  return unit === "%" && Math.abs(value) < 1000 ? value.toFixed(1) : numberText(value);
}

// A number is found as it is shown, and by all its digits.
const matchesCell = (value: Value, { id, unit }: Column, pattern: string) =>
  value !== undefined &&
  [textOf(value, id, unit), String(value)].some((text) => matchesPattern(text, pattern));

/** Sortable and searchable. Its state is in the parameters that start with the grid's id. */
export function DataTable({
  grid,
  cell,
  rowClass,
  isSelected,
  tools,
  unsorted,
  firstRows = FIRST_ROWS,
  allRows,
}: DataTableProps): JSX.Element {
  const download = useMutation({
    mutationFn: async (shownRows: Row[]) => downloadCsv(grid, (await allRows?.()) ?? shownRows),
  });
  const [sort, setSort] = useParam(`${grid.id}.sort`);
  const [pattern] = useParam(`${grid.id}.find`);
  const find = tools ? "" : pattern;
  const [shownText, setShown] = useParam(`${grid.id}.rows`);
  const filled = useMemo(
    () =>
      grid.columns.filter(({ id }) =>
        grid.rows.some((row) => row[id] !== undefined && row[id] !== ""),
      ),
    [grid],
  );
  const data = useMemo(
    () =>
      grid.rows.filter(
        (row) => !find || filled.some((column) => matchesCell(row[column.id], column, find.trim())),
      ),
    [grid, filled, find],
  );
  const numeric = useMemo(
    () =>
      new Set(
        filled
          .map(({ id }) => id)
          .filter((id) => grid.rows.some((row) => typeof row[id] === "number")),
      ),
    [grid, filled],
  );
  const columns = useMemo<ColumnDef<Row>[]>(
    () =>
      filled.map(({ id }) => ({
        id,
        accessorFn: (row) => row[id],
        sortUndefined: "last",
        sortingFn: numeric.has(id) ? "basic" : "alphanumeric",
      })),
    [filled, numeric],
  );
  const sorting = useMemo(
    () =>
      filled
        .filter(({ id }) => sort === id || sort === `-${id}`)
        .map(({ id }) => ({ id, desc: sort !== id })),
    [filled, sort],
  );
  const table = useReactTable({
    data,
    columns,
    state: { sorting },
    autoResetPageIndex: false,
    getCoreRowModel: getCoreRowModel(),
    getSortedRowModel: getSortedRowModel(),
  });
  const rows = table.getRowModel().rows.map((row) => row.original);
  const shown = Number(shownText) > 0 ? Number(shownText) : firstRows;

  const heading = (id: string, text: string) => {
    const cycle = numeric.has(id) ? [`-${id}`, id] : [id, `-${id}`];
    const direction = sort === id ? "ascending" : sort === `-${id}` ? "descending" : undefined;
    return (
      <th
        key={id}
        scope="col"
        aria-sort={direction}
        className={numeric.has(id) ? "number" : undefined}
      >
        {unsorted ? (
          text
        ) : (
          <button className="link" onClick={() => setSort(cycle[cycle.indexOf(sort) + 1] ?? "")}>
            {text}
          </button>
        )}
      </th>
    );
  };

  return (
    <section className="table" aria-label={grid.title}>
      <div className="toolbar">
        <h2>{grid.title}</h2>
        {grid.source === Source.REPORTED && (
          <span
            className="badge"
            title="As the vendor's tools wrote it; percentiles and busy times come from the trace"
          >
            reported
          </span>
        )}
        {grid.source === Source.TRACE && <span className="badge">from the trace</span>}
        {tools ??
          ((grid.rows.length > 5 || find) && (
            <TextField
              param={`${grid.id}.find`}
              label={`Find in ${grid.title}`}
              placeholder="Find"
            />
          ))}
        {grid.rows.length > 0 && (
          <button
            className="outline secondary"
            title="Download these rows"
            aria-busy={download.isPending}
            onClick={() => download.mutate(rows)}
          >
            CSV
          </button>
        )}
      </div>
      {download.isError && <Failure error={download.error} />}
      <Notices tone="warning" texts={grid.caveats ?? []} />
      {rows.length === 0 ? (
        <p className="quiet">
          <Prose
            text={grid.rows.length > 0 ? "No row matches." : grid.emptyReason || "There are none."}
          />
        </p>
      ) : (
        <div className="overflow-auto">
          <table>
            <thead>
              <tr>{filled.map((column) => heading(column.id, headingOf(column)))}</tr>
            </thead>
            <tbody>
              {rows
                .filter((row, i) => i < shown || isSelected?.(row))
                .map((row, i) => (
                  <tr key={i} className={isSelected?.(row) ? "selected" : rowClass?.(row)}>
                    {filled.map(({ id, unit }) => (
                      <td
                        key={id}
                        className={
                          numeric.has(id)
                            ? "number"
                            : String(row[id]).length > 48
                              ? "long"
                              : undefined
                        }
                      >
                        {cell?.(row, id) ?? textOf(row[id], id, unit)}
                      </td>
                    ))}
                  </tr>
                ))}
            </tbody>
          </table>
        </div>
      )}
      {rows.length > shown && (
        <button className="link" onClick={() => setShown(String(shown + 200))}>
          Show more of {counted(rows.length, "row")}
        </button>
      )}
      {grid.notes?.map((note, i) => (
        <p key={i} className="quiet">
          <Prose text={note} />
        </p>
      ))}
    </section>
  );
}
