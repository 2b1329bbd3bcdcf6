import { useMutation } from "@tanstack/react-query";
import { useState, type JSX } from "react";
import { Link } from "wouter";
import { allPages, api, queryClient, useCall } from "../api";
import { optionsOf, SelectField, useSwitch } from "../components/Fields";
import { Failure, Loaded, Notice, type Tone } from "../components/States";
import { cohortText, percentText, shortCommit } from "../format";
import { Effect } from "../gen/fabscope/v1/diff_pb";
import type { Change } from "../gen/fabscope/v1/history_pb";
import { Review } from "../gen/fabscope/v1/run_pb";
import { compareLink, lastPart, useParam } from "../url";
import type { ProjectProps } from "./RunList";

const listChanges = allPages(api.listChanges);

export const toneOf = (effect: Effect): Tone =>
  effect === Effect.REGRESSION ? "bad" : effect === Effect.IMPROVEMENT ? "good" : "plain";

/** The diff across the change, where it can be reviewed. */
export const changeLink = (change: Change): string =>
  compareLink(change.previousRun, change.run, {
    change: lastPart(change.reviewedRun || change.run),
    metric: change.shifts[0]?.metric,
  });

export function ReviewButtons({
  run,
  review,
  note,
}: {
  run: string;
  review: Review;
  note: string;
}): JSX.Element {
  const [reason, setReason] = useState("");
  const update = useMutation({
    mutationFn: (next: Review) =>
      api.updateRun({ name: run, review: next, note: reason || undefined }),
    onSuccess: () => queryClient.invalidateQueries(),
  });
  const button = (next: Review, label: string, title?: string) => (
    <button
      className="outline"
      title={title}
      disabled={update.isPending}
      onClick={() => update.mutate(next)}
    >
      {label}
    </button>
  );
  return (
    <div className="toolbar">
      {review === Review.UNSPECIFIED ? (
        <>
          <input
            aria-label="Reason"
            placeholder="Reason (optional)"
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
          {button(
            Review.ACCEPTED,
            "Accept",
            "It is intended: the check passes, and the baseline starts again here",
          )}
          {button(Review.DISMISSED, "Dismiss", "It needs no attention")}
        </>
      ) : (
        <>
          <span>
            {review === Review.ACCEPTED ? "Accepted" : "Dismissed"}
            {note && `: ${note}`}
          </span>
          {button(Review.UNSPECIFIED, "Reopen")}
        </>
      )}
      {update.isError && <Failure error={update.error} />}
    </div>
  );
}

export function ChangeCard({ change }: { change: Change }): JSX.Element {
  const details = [
    cohortText(change.cohort),
    change.commit &&
      change.previousCommit &&
      `commits ${shortCommit(change.previousCommit)}..${shortCommit(change.commit)}`,
    `confidence ${change.confidence > 0.999 ? "above 99.9 %" : percentText(100 * change.confidence)}`,
    change.uncertainty > 0 &&
      `it may have begun up to ${change.uncertainty} points earlier or later`,
  ];
  return (
    <Notice tone={change.review === Review.UNSPECIFIED ? toneOf(change.effect) : "plain"}>
      <b>{change.text}</b>{" "}
      <Link href={changeLink(change)}>See the diff at {lastPart(change.run)}</Link>
      <div className="quiet">{details.filter(Boolean).join(" · ")}</div>
      {change.notes.map((note, i) => (
        <div key={i}>{note}</div>
      ))}
      <ReviewButtons
        run={change.reviewedRun || change.run}
        review={change.review}
        note={change.reviewNote}
      />
    </Notice>
  );
}

export function ChangeList({ project, tests }: ProjectProps): JSX.Element {
  const [test] = useParam("test");
  const [all, allSwitch] = useSwitch("all", "Show reviewed changes too");
  const query = useCall(listChanges, { parent: project, scope: { test } });
  return (
    <>
      <div className="toolbar">
        <SelectField
          param="test"
          label="Test"
          value={test}
          options={[["", "All tests"], ...optionsOf([...tests].sort())]}
        />
        {allSwitch}
      </div>
      <Loaded query={query} what="the changes of all metrics">
        {(pages) => {
          const changes = pages
            .flatMap((page) => page.changes)
            .filter((change) => all || change.review === Review.UNSPECIFIED)
            .sort((a, b) => Number(b.order - a.order));
          if (changes.length > 0)
            return changes.map((change) => <ChangeCard key={change.run} change={change} />);
          return (
            <Notice tone="good">
              No change to review. One shows here once a metric has held a new level for a few runs.
            </Notice>
          );
        }}
      </Loaded>
    </>
  );
}
