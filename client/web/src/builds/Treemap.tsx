import type { JSX } from "react";
import { SelectField } from "../components/Fields";
import type { Grid } from "../components/grid";
import { numberText } from "../format";
import { COLORS } from "../theme";
import { useParam } from "../url";
import { LABEL_HEIGHT, tilesOf } from "./tiles";

const [WIDTH, HEIGHT] = [1200, 360];
const RESOURCES = ["lut", "reg", "bram", "dsp", "uram"];
const PALETTE = Object.values(COLORS);

export function Treemap({ grid }: { grid: Grid }): JSX.Element | null {
  const param = `${grid.id}.resource`;
  const [chosen] = useParam(param);
  const used = RESOURCES.filter((id) => grid.rows.some((row) => Number(row[id]) > 0));
  const resource = used.includes(chosen) ? chosen : used[0];
  if (!resource) return null;
  const rows = grid.rows.map((row) => ({
    name: String(row.name),
    depth: Number(row.depth),
    size: Number(row[resource] ?? 0),
  }));
  return (
    <section aria-label={`Treemap: ${grid.title}`}>
      <div className="toolbar">
        <SelectField
          param={param}
          label="Area by"
          value={resource}
          options={used.map((id) => [id, id.toUpperCase()])}
        />
      </div>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} width="100%">
        {tilesOf(rows, WIDTH, HEIGHT).map(({ name, size, branch, x, y, width, height }, i) => (
          <svg key={i} x={x} y={y} width={width} height={height}>
            <title>{`${name}: ${numberText(size)} ${resource.toUpperCase()}`}</title>
            <rect
              width={width}
              height={height}
              fill={PALETTE[branch % PALETTE.length]}
              fillOpacity={0.12}
              stroke="currentColor"
              strokeOpacity={0.5}
            />
            {height >= LABEL_HEIGHT && (
              <text x={4} y={13} fontSize={13} fill="currentColor">
                {name} · {numberText(size)}
              </text>
            )}
          </svg>
        ))}
      </svg>
    </section>
  );
}
