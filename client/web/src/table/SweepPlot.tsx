// Any two columns against each other, with the Pareto front of two metrics.
import type { JSX } from "react";
import {
  CartesianGrid,
  ResponsiveContainer,
  Scatter,
  ScatterChart,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { SelectField } from "../components/Fields";
import { headingOf, type Column, type Grid, type Row } from "../components/grid";
import { Legend } from "../components/Legend";
import { Failure, Notices } from "../components/States";
import { Tip, tipOf } from "../components/Tip";
import { numberText } from "../format";
import type { RunTable } from "../gen/fabscope/v1/dashboard_pb";
import { COLORS } from "../theme";
import { diffLink, lastPart, linkTo, useParam } from "../url";
import { idOfMetric, isLabel } from "./columns";
import type { TableScope } from "./RunTableView";

interface Dot {
  x: number;
  y: number;
  row: Row;
}

const numberIn = (row: Row, { id }: Column) =>
  row[id] === undefined || row[id] === "" ? NaN : Number(row[id]);

function markOf(base: string, isOnFront: boolean) {
  return function Mark(props: unknown) {
    const { cx, cy, payload } = props as { cx: number; cy: number; payload: Dot };
    const name = String(payload.row.name);
    return (
      <Link
        href={base && base !== name ? diffLink(base, name) : linkTo(name)}
        aria-label={lastPart(name) + (isOnFront ? ", on the front" : "")}
      >
        <circle
          cx={cx}
          cy={cy}
          r={isOnFront ? 7 : 5}
          fill={isOnFront ? COLORS.orange : COLORS.grey}
        />
      </Link>
    );
  };
}

interface Props {
  table: RunTable;
  grid: Grid;
  scope: TableScope;
  base: string;
}

export function SweepPlot({ table, grid, scope, base }: Props): JSX.Element | null {
  const metricOf = (column?: Column) =>
    table.columns.find(({ name }) => idOfMetric(name) === column?.id);
  const numeric = grid.columns.filter((column) =>
    grid.rows.some((row) => Number.isFinite(numberIn(row, column))),
  );
  const axes = [...numeric.filter(metricOf), ...numeric.filter(({ id }) => isLabel(id))];
  const [xId] = useParam("x");
  const [yId] = useParam("y");
  const x = axes.find(({ id }) => id === xId) ?? axes[0];
  const y = axes.find(({ id }) => id === yId) ?? axes.find((axis) => axis !== x);
  const metrics = [metricOf(x), metricOf(y)].filter((metric) => metric !== undefined);
  const front = useCall(
    api.getRunTable,
    metrics.length === 2 && x !== y ? { ...scope, metrics, pareto: true } : null,
  );
  if (!x || !y) return null;

  const onFront = new Set(front.data?.runs.map(({ name }) => name));
  const dots = grid.rows
    .map((row) => ({ x: numberIn(row, x), y: numberIn(row, y), row }))
    .filter((dot) => Number.isFinite(dot.x + dot.y))
    .sort((a, b) => a.x - b.x);
  const dotsOf = (isOnFront: boolean) =>
    dots.filter(({ row }) => onFront.has(String(row.name)) === isOnFront);
  const options = axes.map(({ id, title }): [string, string] => [id, title]);
  const tip = tipOf<Dot>(({ row }) => (
    <Tip
      title={String(row.run)}
      facts={grid.columns.slice(1).map((column) => {
        const value = row[column.id];
        return [headingOf(column), typeof value === "number" ? numberText(value) : value];
      })}
    />
  ));
  const axis = { type: "number", tickFormatter: (value: number) => numberText(value) } as const;
  return (
    <article aria-label="Scatter plot">
      <div className="toolbar">
        <SelectField param="x" label="Across" value={x.id} options={options} />
        <SelectField param="y" label="Up" value={y.id} options={options} />
        {front.data && (
          <Legend
            entries={[
              [COLORS.orange, "Pareto front"],
              [COLORS.grey, "Other runs"],
            ]}
          />
        )}
        <span className="quiet">A click opens {base ? "the diff from the base" : "the run"}.</span>
      </div>
      <ResponsiveContainer height={380}>
        <ScatterChart margin={{ top: 16, right: 24, bottom: 16, left: 12 }}>
          <CartesianGrid />
          <XAxis
            {...axis}
            domain={["auto", "auto"]}
            dataKey="x"
            label={{ value: headingOf(x), position: "insideBottom", offset: -10 }}
          />
          <YAxis
            {...axis}
            domain={["auto", "auto"]}
            dataKey="y"
            width={80}
            label={{ value: headingOf(y), angle: -90, position: "center", dx: -40 }}
          />
          <Tooltip content={tip} isAnimationActive={false} />
          <Scatter data={dotsOf(false)} shape={markOf(base, false)} isAnimationActive={false} />
          <Scatter
            data={dotsOf(true)}
            shape={markOf(base, true)}
            line={{ stroke: COLORS.orange }}
            isAnimationActive={false}
          />
        </ScatterChart>
      </ResponsiveContainer>
      {front.isError && <Failure error={front.error} />}
      <Notices texts={front.data?.notes ?? []} />
    </article>
  );
}
