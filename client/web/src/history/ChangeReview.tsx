import type { JSX } from "react";
import { api, listChanges, useCall } from "../api";
import { Notice } from "../components/States";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { projectOf, useParam } from "../url";
import { ReviewButtons, ReviewText } from "./ReviewButtons";
import { useScope } from "./ScopeFields";

interface Props {
  /** The run that carries the review. */
  name: string;
  base: Run;
  candidate: Run;
}

/** Asks as the view did that led here, so that it shows the same figures. */
export function ChangeReview({ name, base, candidate }: Props): JSX.Element | undefined {
  const [[metric], [subject]] = [useParam("metric"), useParam("subject")];
  const { data: run } = useCall(api.getRun, { name });
  const request = { parent: projectOf(name), scope: useScope(candidate.test) };
  const ofMetric = useCall(
    api.getHistory,
    metric ? { ...request, metric, subject: subject || undefined } : null,
  );
  const ofAll = useCall(listChanges, metric ? null : request);
  const change = (
    metric ? ofMetric.data?.changes : ofAll.data?.flatMap((page) => page.changes)
  )?.find((each) => each.run === candidate.name && each.previousRun === base.name);
  if (!run) return undefined;
  const earlier = run.review ? run.reviews.slice(0, -1) : run.reviews;
  return (
    <Notice>
      <b>{change?.text ?? "Review the change between these runs."}</b>
      <ReviewButtons run={run.name} last={run.lastReview} />
      {earlier.length > 0 && (
        <details>
          <summary>Earlier reviews</summary>
          <ol>
            {earlier.map((record) => (
              <li key={record.number}>
                <ReviewText record={record} />
              </li>
            ))}
          </ol>
        </details>
      )}
    </Notice>
  );
}
