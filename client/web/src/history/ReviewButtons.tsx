import { useState, type JSX } from "react";
import { api, queryClient, useChange } from "../api";
import { Failure } from "../components/States";
import { dateText } from "../format";
import { Review, type ReviewRecord } from "../gen/fabscope/v1/run_pb";

const VERBS = {
  [Review.UNSPECIFIED]: "Reopened",
  [Review.ACCEPTED]: "Accepted",
  [Review.DISMISSED]: "Dismissed",
};

export function ReviewText({ record }: { record: ReviewRecord }): JSX.Element {
  const { review, reason, reviewer, time } = record;
  return (
    <span>
      {VERBS[review]}
      {reason && `: ${reason}`}{" "}
      <span className="quiet">{[reviewer, dateText(time)].filter(Boolean).join(", ")}</span>
    </span>
  );
}

export function ReviewButtons({ run, last }: { run: string; last?: ReviewRecord }): JSX.Element {
  const [reason, setReason] = useState("");
  const update = useChange(async (review: Review) => {
    const note = review === Review.UNSPECIFIED ? "" : reason;
    await api.updateRun({ name: run, review, note, afterReview: last?.number ?? 0 });
    setReason("");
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
  const showOther = async () => {
    await queryClient.invalidateQueries();
    update.reset();
  };
  return (
    <div className="toolbar">
      {last?.review ? (
        <>
          <ReviewText record={last} />
          {button(Review.UNSPECIFIED, "Reopen")}
        </>
      ) : (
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
      )}
      {update.isError && (
        <>
          <Failure error={update.error} />
          <button className="link" onClick={() => void showOther()}>
            Show the newest review
          </button>
        </>
      )}
    </div>
  );
}
