// Several metrics on one axis, each in percent from its value at one run.
import { useQueries } from "@tanstack/react-query";
import type { JSX } from "react";
import {
  CartesianGrid,
  Line,
  LineChart,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { api, keyOf } from "../api";
import { Legend } from "../components/Legend";
import { Failure, Notice } from "../components/States";
import { Tip, tipOf } from "../components/Tip";
import { numberText, percentText, unbroken } from "../format";
import type { History, Point } from "../gen/fabscope/v1/history_pb";
import { metricText, parseMetric } from "../metricNames";
import { seriesColor } from "../theme";
import { lastPart } from "../url";

const MOST_LINES = 8;

interface Curve {
  name: string;
  cohort: string;
  unit: string;
  /** By commit, or by run where there is none. */
  points: Map<string, Point>;
}

const keyOfPoint = ({ commit, run }: Point) =>
  commit && !commit.endsWith("-dirty") ? commit : run;

function curvesOf({ series, points }: History): Curve[] {
  return series.map((one, index) => ({
    name: metricText(one),
    cohort: one.cohort?.text ?? "",
    unit: one.unit,
    points: new Map(
      points.filter((point) => point.series === index).map((point) => [keyOfPoint(point), point]),
    ),
  }));
}

// Curves can have different commits, so each is merged in after the last that it shares.
function commitsOf(curves: Curve[]): Point[] {
  const merged: Point[] = [];
  for (const { points } of curves) {
    const places = new Map(merged.map((point, i) => [keyOfPoint(point), i]));
    let next = merged.length;
    for (const [key, point] of [...points].reverse()) {
      const known = places.get(key);
      if (known !== undefined) next = Math.min(next, known);
      else {
        while (next > 0 && merged[next - 1]!.order > point.order) next--;
        merged.splice(next, 0, point);
      }
    }
  }
  return merged;
}

function CohortChart({ curves }: { curves: Curve[] }) {
  const commits = commitsOf(curves);
  const firstOf = ({ points }: Curve) =>
    [...points.values()].find(({ value }) => value !== 0)?.value ?? 1;
  const valueOf = (curve: Curve, at: Point) => curve.points.get(keyOfPoint(at))?.value;
  const changeOf = (curve: Curve) => {
    const first = firstOf(curve);
    return (at: Point) => {
      const value = valueOf(curve, at);
      return value === undefined ? null : (100 * (value - first)) / Math.abs(first);
    };
  };
  const tip = tipOf<Point>((at) => (
    <Tip
      title={lastPart(at.run)}
      facts={curves.map((curve) => {
        const value = valueOf(curve, at);
        return [curve.name, value !== undefined && `${numberText(value)} ${curve.unit}`];
      })}
    />
  ));
  return (
    <article aria-label={`Together: ${curves[0]?.cohort}`}>
      <h2>{curves[0]?.cohort}</h2>
      <div className="quiet">Each in percent from its first value other than 0</div>
      <Legend entries={curves.map(({ name }, i) => [seriesColor(i), name])} />
      <ResponsiveContainer height={280}>
        <LineChart data={commits} accessibilityLayer margin={{ top: 16, right: 24 }}>
          <CartesianGrid vertical={false} />
          <XAxis dataKey={(point: Point) => lastPart(point.run)} minTickGap={40} />
          <YAxis width={80} tickFormatter={(value: number) => unbroken(percentText(value))} />
          <Tooltip content={tip} isAnimationActive={false} />
          {curves.map((curve, i) => (
            <Line
              key={i}
              dataKey={changeOf(curve)}
              stroke={seriesColor(i)}
              strokeWidth={2}
              dot={false}
              connectNulls
              isAnimationActive={false}
            />
          ))}
        </LineChart>
      </ResponsiveContainer>
    </article>
  );
}

interface Props {
  project: string;
  scope: { test: string; filter: string; groupBy: string[] };
  names: string[];
}

export function JointChart({ project, scope, names }: Props): JSX.Element {
  const queries = useQueries({
    queries: [...new Set(names)].map((name) => {
      const request = { parent: project, scope, ...parseMetric(name) };
      return { queryKey: keyOf(api.getHistory, request), queryFn: () => api.getHistory(request) };
    }),
  });
  const curves = queries.flatMap(({ data }) => (data ? curvesOf(data) : []));
  const cohorts = [...new Set(curves.map(({ cohort }) => cohort))].map((text) =>
    curves.filter(({ cohort }) => cohort === text),
  );
  return (
    <>
      {queries.map(({ error }, i) => error && <Failure key={i} error={error} />)}
      {cohorts.slice(0, MOST_LINES).map((own, i) => (
        <CohortChart key={i} curves={own.slice(0, MOST_LINES)} />
      ))}
      {[cohorts, ...cohorts].some(({ length }) => length > MOST_LINES) && (
        <Notice>
          Only the first {MOST_LINES} are drawn together; choose a subject or a filter.
        </Notice>
      )}
    </>
  );
}
