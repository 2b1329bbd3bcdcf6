import type { JSX } from "react";
import { api, useCall } from "../api";
import { Notice } from "../components/States";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { projectOf, useParam } from "../url";
import { ReviewButtons } from "./ReviewButtons";

/** `name` is the run that carries the review. */
export function ChangeReview({
  name,
  candidate,
}: {
  name: string;
  candidate: Run;
}): JSX.Element | undefined {
  const [metric] = useParam("metric");
  const { data: run } = useCall(api.getRun, { name });
  const request = {
    parent: projectOf(name),
    metric,
    scope: { test: candidate.test, groupBy: ["branch"] },
  };
  const change = useCall(api.getHistory, metric ? request : null).data?.changes.find(
    (each) => each.run === candidate.name,
  );
  return (
    run && (
      <Notice>
        <b>{change?.text ?? `${metric || "A metric"} changed its level here.`}</b>
        <ReviewButtons run={run.name} review={run.review} note={run.note} />
      </Notice>
    )
  );
}
