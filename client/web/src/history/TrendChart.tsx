import type { JSX } from "react";
import {
  CartesianGrid,
  Line,
  LineChart,
  ReferenceDot,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { Tip, tipOf } from "../components/Tip";
import { counted, dateText, numberText, shortCommit, unbroken, wordOf } from "../format";
import { Effect } from "../gen/fabscope/v1/diff_pb";
import type { Change, History, Point, Series } from "../gen/fabscope/v1/history_pb";
import { Better } from "../gen/fabscope/v1/policy_pb";
import { Review } from "../gen/fabscope/v1/run_pb";
import { Source } from "../gen/fabscope/v1/table_pb";
import { COLORS } from "../theme";
import { lastPart, linkTo } from "../url";
import { changeLink, type Origin } from "./ChangeCard";

function ChangeMark({
  cx,
  cy,
  change,
  effect,
  origin,
}: {
  cx: number;
  cy: number;
  change: Change;
  effect: Effect;
  origin: Origin;
}) {
  const isOpen = change.review === Review.UNSPECIFIED;
  const color =
    !isOpen || effect === Effect.NEUTRAL
      ? COLORS.grey
      : effect === Effect.REGRESSION
        ? COLORS.red
        : COLORS.green;
  return (
    <Link
      href={changeLink(change, origin)}
      aria-label={`Change at ${lastPart(change.run)}`}
      onClick={(event) => event.stopPropagation()}
    >
      <title>{change.text}</title>
      <circle cx={cx} cy={cy} r={10} fill={color} />
      <text x={cx} y={cy} className="mark">
        {!isOpen ? "✓" : effect === Effect.REGRESSION ? "!" : "•"}
      </text>
    </Link>
  );
}

export function TrendChart({
  history,
  series,
  index,
  origin,
}: {
  history: History;
  series: Series;
  index: number;
  origin: Origin;
}): JSX.Element {
  const { unit } = series;
  const points = history.points.filter((point) => point.series === index);
  const leftOut = history.leftOutPoints.filter((point) => point.series === index);
  const marks = history.changes.flatMap((change) => {
    const shift = change.shifts.find(({ subject }) => subject === series.subject);
    const point = points.find(({ place }) => place >= change.place);
    return shift && point && change.cohort?.text === series.cohort?.text
      ? [{ change, shift, point }]
      : [];
  });
  const tip = tipOf<Point>((point) => (
    <Tip
      title={lastPart(point.run)}
      facts={[
        ["Value", `${numberText(point.value)} ${unit}`],
        ["Median of", point.repeats > 1 && counted(point.repeats, "repeat")],
        ["Commit", shortCommit(point.commit)],
        ["Subject", point.commitSubject],
        ["Uploaded", dateText(point.createTime)],
      ]}
    />
  ));
  const remarks = [
    series.cohort?.text,
    `source: ${wordOf(Source, series.source)}`,
    series.better !== Better.NEITHER && `${wordOf(Better, series.better)} is better`,
    leftOut.length > 0 &&
      `${counted(leftOut.length, "run")} left out (${[...new Set(leftOut.map((point) => point.leftOut))].join(", ")})`,
  ];
  return (
    <article aria-label={series.subject || series.metric}>
      <h2>{series.subject || series.metric}</h2>
      <div className="quiet">{remarks.filter(Boolean).join(" · ")}</div>
      <ResponsiveContainer height={260}>
        <LineChart
          data={points}
          accessibilityLayer
          margin={{ top: 16, right: 24, bottom: 12 }}
          onClick={({ activeTooltipIndex }) => {
            const point = points[activeTooltipIndex ?? -1];
            if (point) navigate(linkTo(point.run));
          }}
        >
          <CartesianGrid vertical={false} />
          <XAxis
            dataKey={(point: Point) => point.place}
            type="number"
            domain={["dataMin", "dataMax"]}
            allowDecimals={false}
            padding={{ left: 12, right: 12 }}
            label={{
              value: "Runs, in the order of their commits",
              position: "insideBottom",
              offset: -8,
            }}
          />
          <YAxis
            width={90}
            domain={["auto", "auto"]}
            tickFormatter={(value: number) => unbroken(`${numberText(value)} ${unit}`)}
          />
          <Tooltip content={tip} isAnimationActive={false} />
          <Line
            dataKey="value"
            stroke={COLORS.sky}
            strokeWidth={2}
            dot={points.length <= 200}
            activeDot={false}
            isAnimationActive={false}
          />
          {marks.map(({ point }, i) => (
            <ReferenceLine key={i} x={point.place} strokeDasharray="4 4" />
          ))}
          {marks.map(({ change, shift, point }, i) => (
            <ReferenceDot
              key={i}
              x={point.place}
              y={point.value}
              shape={({ cx, cy }: { cx: number; cy: number }) => (
                <ChangeMark cx={cx} cy={cy} change={change} effect={shift.effect} origin={origin} />
              )}
            />
          ))}
        </LineChart>
      </ResponsiveContainer>
    </article>
  );
}
