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
import { allPages, api, useCall } from "../api";
import { Tip, tipOf } from "../components/Facts";
import { optionsOf, SelectField, TextField, useSwitch } from "../components/Fields";
import { Loaded, Notice, Notices } from "../components/States";
import {
  cohortText,
  counted,
  dateText,
  numberText,
  shortCommit,
  unitOfMetric,
  wordOf,
} from "../format";
import { Effect } from "../gen/fabscope/v1/diff_pb";
import type { Change, History, Point, Series } from "../gen/fabscope/v1/history_pb";
import { Better } from "../gen/fabscope/v1/policy_pb";
import { Review } from "../gen/fabscope/v1/run_pb";
import { Source } from "../gen/fabscope/v1/table_pb";
import { COLORS } from "../theme";
import { lastPart, linkTo, useParam } from "../url";
import { ChangeCard, changeLink } from "./ChangeList";
import type { ProjectProps } from "./RunList";

const listSeries = allPages(api.listSeries);
const USUAL_METRICS = [
  "cu.total_ms",
  "kernel.total_ms",
  "tile.kernel_cycles",
  "range.total_ms",
  "function.self_ms",
];
const MAX_CHARTS = 12;

function ChangeMark({
  cx,
  cy,
  change,
  effect,
}: {
  cx: number;
  cy: number;
  change: Change;
  effect: Effect;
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
      href={changeLink(change)}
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

function TrendChart({
  history,
  series,
  index,
}: {
  history: History;
  series: Series;
  index: number;
}) {
  const unit = unitOfMetric(series.metric);
  const points = history.points.filter((point) => point.series === index);
  const leftOut = history.leftOutPoints.filter((point) => point.series === index);
  const marks = history.changes.flatMap((change) => {
    const shift = change.shifts.find(({ subject }) => subject === series.subject);
    const point = points.find(({ order }) => order >= change.order);
    return shift && point && cohortText(change.cohort) === cohortText(series.cohort)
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
        ["Uploaded", dateText(point.createTime)],
      ]}
    />
  ));
  const remarks = [
    cohortText(series.cohort),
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
            dataKey={(point: Point) => Number(point.order)}
            type="number"
            domain={["dataMin", "dataMax"]}
            allowDecimals={false}
            padding={{ left: 12, right: 12 }}
            label={{ value: "Order of the run", position: "insideBottom", offset: -8 }}
          />
          <YAxis
            width={90}
            domain={["auto", "auto"]}
            tickFormatter={(value: number) => `${numberText(value)}\u00a0${unit}`}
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
            <ReferenceLine key={i} x={Number(point.order)} strokeDasharray="4 4" />
          ))}
          {marks.map(({ change, shift, point }, i) => (
            <ReferenceDot
              key={i}
              x={Number(point.order)}
              y={point.value}
              shape={({ cx, cy }: { cx: number; cy: number }) => (
                <ChangeMark cx={cx} cy={cy} change={change} effect={shift.effect} />
              )}
            />
          ))}
        </LineChart>
      </ResponsiveContainer>
    </article>
  );
}

function MetricTrends({
  project,
  test,
  known,
}: {
  project: string;
  test: string;
  known: Series[];
}) {
  const metrics = new Set(known.map((series) => series.metric));
  const own = known.find(
    (series) => series.source === Source.USER && series.better !== Better.NEITHER,
  )?.metric;
  const [metric] = useParam(
    "metric",
    USUAL_METRICS.find((name) => metrics.has(name)) ?? own ?? known[0]?.metric,
  );
  const [subject] = useParam("subject");
  const [filter] = useParam("filter");
  const [byBranch, branchSwitch] = useSwitch("branches", "All branches");
  const subjects = known
    .filter((series) => series.metric === metric && series.subject)
    .map((series) => series.subject);
  const scope = { test, filter, groupBy: byBranch ? ["branch"] : [] };
  // The subjects of a large design together are too many to draw, or to send.
  const chosen = subject || (new Set(subjects).size > MAX_CHARTS ? subjects[0] : undefined);
  const query = useCall(api.getHistory, { parent: project, metric, subject: chosen, scope });
  return (
    <>
      <SelectField
        param="metric"
        label="Metric"
        value={metric}
        clears={["subject"]}
        options={optionsOf(metrics)}
      />
      {new Set(subjects).size > 1 && (
        <SelectField
          param="subject"
          label="Subject"
          value={chosen ?? ""}
          options={[
            ...(new Set(subjects).size > MAX_CHARTS ? [] : [["", "All"] as [string, string]]),
            ...optionsOf(subjects),
          ]}
        />
      )}
      <TextField
        param="filter"
        label="Filter"
        placeholder="Filter, such as: labels.board = u50"
        onEnter
        wide
      />
      {branchSwitch}
      <div className="below">
        <Loaded query={query} what="the history">
          {(history) => (
            <>
              {history.series.length === 0 && <Notice>No run matches.</Notice>}
              <div className="charts">
                {history.series.slice(0, 2 * MAX_CHARTS).map((series, i) => (
                  <TrendChart key={i} history={history} series={series} index={i} />
                ))}
              </div>
              {history.series.length > 2 * MAX_CHARTS && (
                <Notice>
                  These are the first of {history.series.length} series; a filter narrows them.
                </Notice>
              )}
              {history.changes.toReversed().map((change) => (
                <ChangeCard key={change.run} change={change} />
              ))}
              <Notices texts={history.notes} />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}

export function Trends({ project, tests }: ProjectProps): JSX.Element {
  const [test] = useParam("test", tests[0]);
  const query = useCall(listSeries, { parent: project, test });
  return (
    <div className="toolbar">
      <SelectField
        param="test"
        label="Test"
        value={test}
        clears={["metric", "subject"]}
        options={optionsOf([...tests].sort())}
      />
      <Loaded query={query} what="the metrics">
        {(pages) =>
          pages[0].series.length === 0 ? (
            <Notice>No run of this test has a metric.</Notice>
          ) : (
            <MetricTrends
              project={project}
              test={test}
              known={pages.flatMap((page) => page.series)}
            />
          )
        }
      </Loaded>
    </div>
  );
}
