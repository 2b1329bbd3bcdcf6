import type { JSX } from "react";
import { counted, wordOf } from "../format";
import { Review, RunStatus, type Run } from "../gen/fabscope/v1/run_pb";

export function RunBadges({ run }: { run: Run }): JSX.Element {
  const marks = [
    run.pinned && "pinned",
    run.excluded && "excluded",
    run.pruned && "pruned",
    run.copyOf && "stale",
    wordOf(Review, run.review),
  ];
  return (
    <>
      <span className={`badge ${run.status === RunStatus.OK ? "good" : "bad"}`}>
        {wordOf(RunStatus, run.status)}
      </span>
      {run.warningCount > 0 && (
        <span className="badge warning">{counted(run.warningCount, "warning")}</span>
      )}
      {run.outdated && (
        <span
          className="badge"
          title="An older importer read it, so its figures may lack a correction."
        >
          outdated
        </span>
      )}
      {marks.map(
        (mark) =>
          mark && (
            <span key={mark} className="badge" title={run.note}>
              {mark}
            </span>
          ),
      )}
    </>
  );
}
