// Fits the server's tables of functions to the page.
import { gridOf, type Column, type Grid } from "../components/grid";
import { numberText } from "../format";
import type { Table } from "../gen/fabscope/v1/table_pb";

/** Without the unit of a time, so that one link sorts a profile in cycles and one in milliseconds. */
function idInLinks({ id, unit }: Column): string {
  if (id === "function") return "name";
  return unit && id.endsWith(`_${unit}`) ? id.slice(0, -unit.length - 1) : id;
}

/**
 * `table` is of one profile, and absent if no function matches. `items` are what its rows stand for.
 * The view shows the profile's name and caveats above.
 */
export function functionGrid(
  heading: Pick<Grid, "id" | "title">,
  table: Table | undefined,
  items: { id?: number }[],
  hasMore: boolean,
): Grid {
  if (!table) return { ...heading, columns: [], rows: [], emptyReason: "No function matches." };
  const { columns, rows, notes = [] } = gridOf(table);
  const shown = columns
    .filter(({ id }) => id !== "profile")
    .sort((a, b) => Number(b.id === "function") - Number(a.id === "function"));
  const more = hasMore
    ? [`These are the first ${numberText(rows.length)} rows; Find searches all.`]
    : [];
  return {
    ...heading,
    columns: shown.map((column) => ({ ...column, id: idInLinks(column) })),
    rows: rows.map((row, i) => ({
      id: items[i]?.id,
      ...Object.fromEntries(shown.map((column) => [idInLinks(column), row[column.id]])),
    })),
    notes: [...more, ...notes],
  };
}
