import type { JSX } from "react";
import { Link } from "wouter";
import { OuterLink } from "../components/OuterLink";
import { Notice, toneOf } from "../components/States";
import { counted, numberText, percentText, shortCommit } from "../format";
import type { Change } from "../gen/fabscope/v1/history_pb";
import { Review } from "../gen/fabscope/v1/run_pb";
import { diffLink, lastPart, linkTo, projectOf, useParams } from "../url";
import { ReviewButtons } from "./ReviewButtons";

/** The history that a change was found in. A change among all metrics has neither. */
export interface Origin {
  metric?: string;
  subject?: string;
}

/** The diff across the change, where it can be reviewed. */
export function changeLink(change: Change, origin: Origin): string {
  const params = new URLSearchParams(location.search);
  return diffLink(change.previousRun, change.run, {
    change: lastPart(change.reviewedRun || change.run),
    filter: params.get("filter"),
    group_by: params.get("group_by"),
    ...origin,
  });
}

function Shifts({ change: { run, cohort, shifts, omittedShifts } }: { change: Change }) {
  const params = useParams();
  const scope = {
    test: cohort?.test,
    filter: params.get("filter"),
    group_by: params.get("group_by"),
  };
  return (
    <details>
      <summary>The figures that moved</summary>
      <ul>
        {shifts.map(({ metric, subject, before, after, pooled }, i) => (
          <li key={i}>
            <Link
              href={linkTo(projectOf(run), "history", {
                ...scope,
                metric,
                subject: pooled ? undefined : subject,
              })}
            >
              {metric}
              {subject && `[${subject}]`}
            </Link>{" "}
            from {numberText(before)} to {numberText(after)}
          </li>
        ))}
        {omittedShifts > 0 && <li>{counted(omittedShifts, "lesser figure")} left out.</li>}
      </ul>
    </details>
  );
}

function Commits({ change }: { change: Change }) {
  const { commit, previousCommit, range } = change;
  if (!commit || !previousCommit) return undefined;
  const isOneCommit = range?.unmeasuredCount === 0 && change.uncertainty === 0 && !change.drift;
  const brokenCount = range?.nextCommit || change.drift ? 0 : (range?.unmeasuredCount ?? 0);
  return (
    <>
      {" · commits "}
      <OuterLink href={range?.url}>
        {shortCommit(previousCommit)}..{shortCommit(commit)}
      </OuterLink>
      {isOneCommit && change.commitSubject && `: ${change.commitSubject}`}
      {range?.nextCommit && (
        <>
          . Run next:{" "}
          <OuterLink href={range.nextCommitUrl}>{shortCommit(range.nextCommit)}</OuterLink>, of{" "}
          {counted(range.unmeasuredCount ?? 0, "commit")} between without a usable run.
        </>
      )}
      {brokenCount > 0 &&
        `. The test broke at ${counted(brokenCount, "commit")} between, where the cause may lie too.`}
    </>
  );
}

export function ChangeCard({
  change,
  origin = {},
}: {
  change: Change;
  origin?: Origin;
}): JSX.Element {
  const details = [
    change.cohort?.text,
    `confidence ${change.confidence > 0.999 ? "above 99.9 %" : percentText(100 * change.confidence)}`,
    change.uncertainty > 0 &&
      `it may have begun up to ${change.uncertainty} points earlier or later`,
  ];
  return (
    <Notice tone={change.review === Review.UNSPECIFIED ? toneOf(change.effect) : "plain"}>
      <b>{change.text}</b>{" "}
      <Link href={changeLink(change, origin)}>
        See the diff {change.drift ? "up to" : "at"} {lastPart(change.run)}
      </Link>
      <div className="quiet">
        {details.filter(Boolean).join(" · ")}
        <Commits change={change} />
      </div>
      {change.notes.map((note, i) => (
        <div key={i}>{note}</div>
      ))}
      {change.shifts.length > 1 && <Shifts change={change} />}
      <ReviewButtons run={change.reviewedRun || change.run} last={change.lastReview} />
    </Notice>
  );
}
