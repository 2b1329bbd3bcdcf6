import { useMutation } from "@tanstack/react-query";
import { useState, type JSX } from "react";
import { api, queryClient } from "../api";
import { Failure } from "../components/States";
import { Review } from "../gen/fabscope/v1/run_pb";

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
