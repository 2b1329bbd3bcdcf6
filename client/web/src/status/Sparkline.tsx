import type { JSX } from "react";
import { counted } from "../format";
import { COLORS } from "../theme";

const [WIDTH, HEIGHT, MARGIN] = [100, 24, 3];

export function Sparkline({ values }: { values: number[] }): JSX.Element {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // It spans a tenth of the figure at least, so that noise looks like noise.
  const range = Math.max(high - low, Math.abs(high) / 10) || 1;
  const step = (WIDTH - 2 * MARGIN) / Math.max(values.length - 1, 1);
  const points = values.map((value, i) => [
    WIDTH - MARGIN - step * (values.length - 1 - i),
    HEIGHT / 2 - ((value - (low + high) / 2) / range) * (HEIGHT - 2 * MARGIN),
  ]);
  const [x, y] = points.at(-1) ?? [];
  return (
    <svg
      className="sparkline"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      role="img"
      aria-label={`Trend over ${counted(values.length, "commit")}`}
    >
      <polyline points={points.join(" ")} fill="none" stroke={COLORS.sky} strokeWidth={1.5} />
      <circle cx={x} cy={y} r={2.5} fill={COLORS.sky} />
    </svg>
  );
}
