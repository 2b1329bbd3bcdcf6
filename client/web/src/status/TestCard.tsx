import type { JSX } from "react";
import { Link } from "wouter";
import { Prose, SIGNS, toneOf } from "../components/States";
import { ageText, counted, dateText, numberText, shortCommit } from "../format";
import type { TestStatus } from "../gen/fabscope/v1/dashboard_pb";
import { metricText } from "../metricNames";
import { checkLink, diffLink, lastPart, linkTo } from "../url";
import { Outcome, toneOfStatus } from "./Outcome";
import { Sparkline } from "./Sparkline";

function Timing({ status: { timingMet, wnsNs } }: { status: TestStatus }) {
  if (timingMet === undefined && wnsNs === undefined) return null;
  const verdict = timingMet === undefined ? "timing" : timingMet ? "timing met" : "timing missed";
  return (
    <span className={`badge ${timingMet === undefined ? "" : timingMet ? "good" : "bad"}`}>
      {verdict}
      {wnsNs !== undefined && `, slack ${numberText(wnsNs)} ns`}
    </span>
  );
}

function OpenChanges({ project, status }: { project: string; status: TestStatus }) {
  const more = status.openChangeCount - status.openChanges.length;
  return (
    <>
      {status.openChanges.map(({ run, previousRun, text, effect }) => (
        <p key={previousRun + run} className={`change ${toneOf(effect)}`}>
          <span aria-hidden>{SIGNS[toneOf(effect)]}</span>{" "}
          <Link href={diffLink(previousRun, run, { change: lastPart(run) })}>{text}</Link>
        </p>
      ))}
      {more > 0 && (
        <Link href={linkTo(project, "changes", { test: status.cohort?.test })}>
          {counted(more, "more open change")}
        </Link>
      )}
    </>
  );
}

interface Props {
  project: string;
  status: TestStatus;
  nowMs: number;
}

export function TestCard({ project, status, nowMs }: Props): JSX.Element {
  const { cohort, outcome, run, commit, lastRunTime } = status;
  const test = cohort?.test;
  return (
    <article aria-label={cohort?.text} className={`standing ${toneOfStatus(outcome, [status])}`}>
      <div className="toolbar">
        <h2>
          <Link href={linkTo(project, "runs", { test })}>{cohort?.text}</Link>
        </h2>
        <Outcome outcome={outcome} />
        <Timing status={status} />
        {status.overdue && <span className="badge warning">overdue</span>}
      </div>
      {lastRunTime && (
        <p className="quiet">
          <Link href={checkLink({ name: run, commit })}>
            {shortCommit(commit) || lastPart(run)}
          </Link>
          {" · "}
          <span title={dateText(lastRunTime)}>last run {ageText(lastRunTime, nowMs)}</span>
        </p>
      )}
      {status.reason && (
        <p>
          <Prose text={status.reason} />
        </p>
      )}
      {status.figures.map(({ metric, subject, value, unit, trend, ofEarlierCommit }) => (
        <div key={metricText({ metric, subject })} className="headline">
          <Link href={linkTo(project, "history", { test, metric, subject })}>
            {metricText({ metric, subject })}
          </Link>
          <b>
            {numberText(value)} {unit}
            {ofEarlierCommit && <span className="quiet"> (earlier)</span>}
          </b>
          <Sparkline values={trend} />
        </div>
      ))}
      <OpenChanges project={project} status={status} />
    </article>
  );
}
