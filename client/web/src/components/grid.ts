// Tables as plain values, whether the server's or the page's own.
import Papa from "papaparse";
import type { Source, Table } from "../gen/fabscope/v1/table_pb";
import { counted } from "../format";

export type Value = string | number | undefined;
export type Row = Record<string, Value>;

export interface Column {
  id: string;
  title: string;
  unit?: string;
  isVerdict?: boolean;
}

export interface Grid {
  id: string;
  title: string;
  columns: Column[];
  rows: Row[];
  source?: Source;
  emptyReason?: string;
  caveats?: string[];
  notes?: string[];
}

export function gridOf(table: Table): Grid {
  const rows = table.rows.map(({ values }) =>
    Object.fromEntries(
      table.columns.map(({ id }, i) => {
        const value = values[i]?.kind;
        return [
          id,
          value?.case === "numberValue" || value?.case === "stringValue" ? value.value : undefined,
        ];
      }),
    ),
  );
  const omitted =
    table.omittedRows > 0 ? [`${counted(table.omittedRows, "lesser row")} left out.`] : [];
  return { ...table, rows, notes: [...table.notes, ...omitted] };
}

/** Columns whose ids are their titles in lower case. */
export const columnsOf = (...titles: string[]): Column[] =>
  titles.map((title) => ({ id: title.toLowerCase(), title }));

export const headingOf = ({ title, unit }: Column): string => (unit ? `${title} (${unit})` : title);

export function downloadCsv(grid: Grid, rows: Row[]): void {
  const lines = [
    grid.columns.map(headingOf),
    ...rows.map((row) => grid.columns.map(({ id }) => row[id])),
  ];
  // A name that starts like a formula must not run in a spreadsheet.
  const text = Papa.unparse(lines, { escapeFormulae: /^[=+\-@\t\r]/ });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `${grid.id}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
