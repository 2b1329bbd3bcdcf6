import type { JSX } from "react";
import { SelectField } from "../components/Fields";
import type { Grid, Row } from "../components/grid";
import { parseTile, percentText, tileText } from "../format";
import { COLORS } from "../theme";
import { pushParams, useParam } from "../url";

const STALL_SHARES = new Set([
  "lock_stall_pct",
  "stream_stall_pct",
  "memory_stall_pct",
  "cascade_stall_pct",
]);

const VECTOR_SHARE = "vector_pct";

interface Props {
  /** The tables `tiles` and `tile_steady`. Counters have no steady state. */
  tiles: Grid;
  steady?: Grid;
}

/** The cores where they lie, with the first row at the bottom. */
export function HeatMap({ tiles, steady }: Props): JSX.Element {
  const [kind] = useParam("heat");
  const [chosen] = useParam("tile");
  const kinds = tiles.columns.filter(
    ({ id }) =>
      (STALL_SHARES.has(id) || id === VECTOR_SHARE) &&
      tiles.rows.some((row) => row[id] !== undefined),
  );
  const isVector = kind === VECTOR_SHARE;
  const steadyRows = new Map(steady?.rows.map((row) => [row.tile, row]));
  const shareOf = (whole: Row) => {
    const row = { ...whole, ...steadyRows.get(whole.tile) };
    const shares = kinds
      .filter(({ id }) => (kind ? id === kind : STALL_SHARES.has(id)))
      .flatMap(({ id }) => row[id] ?? []);
    return shares.length > 0
      ? Math.min(
          shares.reduce<number>((sum, share) => sum + Number(share), 0),
          100,
        )
      : undefined;
  };
  const cores = tiles.rows.flatMap((row) => {
    const place = parseTile(row.tile);
    return place
      ? [{ ...place, name: String(row.tile), kernel: row.kernel, share: shareOf(row) }]
      : [];
  });
  const span = (values: number[]) =>
    Array.from(
      { length: Math.max(...values) - Math.min(...values) + 1 },
      (_, i) => Math.min(...values) + i,
    );
  if (cores.length === 0) return <></>;
  const columns = span(cores.map((core) => core.column));
  const rows = span(cores.map((core) => core.row)).reverse();
  const byName = new Map(cores.map((core) => [core.name, core]));
  const cell = (name: string) => {
    const core = byName.get(name);
    if (!core) return null;
    const [what, color] = isVector ? ["vector arithmetic", COLORS.sky] : ["stalled", COLORS.orange];
    const unknown = isVector ? "vector use unknown" : "stalls not traced";
    const text = `Tile ${name}${core.kernel ? `, ${core.kernel}` : ""}: ${core.share === undefined ? unknown : `${what} ${percentText(core.share)}`}`;
    return (
      <button
        title={text}
        aria-label={text}
        aria-pressed={name === chosen}
        style={{ background: `color-mix(in oklab, ${color} ${core.share ?? 0}%, #f4f6f9)` }}
        onClick={() => pushParams({ tile: name === chosen ? null : name })}
      >
        {core.share?.toFixed(0) ?? "?"}
      </button>
    );
  };
  return (
    <section aria-label="Tile array">
      <div className="toolbar">
        <h2>Tile array</h2>
        <SelectField
          param="heat"
          label="Percent of a core's cycles in"
          value={kind}
          options={[
            ["", "any traced stall"],
            ...kinds.map(({ id }): [string, string] => [
              id,
              id === VECTOR_SHARE ? "vector arithmetic" : id.replace("_stall_pct", " stalls"),
            ]),
          ]}
        />
        <span className="quiet">
          {isVector ? "Within its kernel. " : steady && "In its steady state. "}Choose a tile to
          list only its stalls.
        </span>
      </div>
      <div className="overflow-auto">
        <table className="heat">
          <tbody>
            {rows.map((row) => (
              <tr key={row}>
                <th scope="row">Row {row}</th>
                {columns.map((column) => (
                  <td key={column}>{cell(tileText({ column, row }))}</td>
                ))}
              </tr>
            ))}
            <tr>
              <th>Column</th>
              {columns.map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </tbody>
        </table>
      </div>
    </section>
  );
}
