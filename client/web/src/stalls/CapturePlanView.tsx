import type { JSX } from "react";
import { api, useCall } from "../api";
import { CopyButton } from "../components/CopyButton";
import { Facts } from "../components/Facts";
import { useCountField } from "../components/Fields";
import { Loaded, Notices, Prose } from "../components/States";
import { counted, durationText, numberText, tileText } from "../format";
import type { CapturePlan } from "../gen/fabscope/v1/stall_pb";
import { TimeUnit } from "../gen/fabscope/v1/trace_pb";

function Plan({ plan }: { plan: CapturePlan }) {
  const { iterationsInBuffer } = plan;
  return (
    <>
      <Facts
        facts={[
          ["Measured on tile", tileText(plan.tile)],
          ["Iterations", numberText(plan.iterationsSeen)],
          ["Steady from iteration", numberText(plan.steadyFromIteration)],
          ["Mean period from there on", durationText(plan.periodCycles, TimeUnit.CYCLES)],
          [
            "The trace buffer holds",
            iterationsInBuffer !== undefined && `about ${counted(iterationsInBuffer, "iteration")}`,
          ],
        ]}
      />
      <Notices texts={plan.notes} />
      <div className="charts three">
        {plan.recipes.map(({ text, place, lines, needs }, i) => (
          <article key={i}>
            <b>{text}</b> In {place}:{" "}
            <CopyButton key={lines.join()} text={`${lines.join("\n")}\n`} />
            <pre>
              <code>{lines.join("\n")}</code>
            </pre>
            <Prose text={needs.join(" ")} />
          </article>
        ))}
      </div>
    </>
  );
}

export function CapturePlanView({ run }: { run: string }): JSX.Element {
  const first = useCountField({
    param: "iteration",
    label: "First iteration",
    placeholder: "The first steady one",
    least: 1,
  });
  const count = useCountField({ param: "count", label: "How many", placeholder: "1", least: 1 });
  const problem = first.problem ?? count.problem;
  const request = { run, iteration: first.value, iterationCount: count.value };
  const query = useCall(api.planCapture, problem ? null : request, { keep: true });
  return (
    <section aria-label="Plan a delayed capture">
      <div className="toolbar">
        <h2>Plan a delayed capture</h2>
        <label>First iteration {first.field}</label>
        <label>How many {count.field}</label>
      </div>
      {problem ?? (
        <Loaded query={query} what="the plan">
          {(plan) => <Plan plan={plan} />}
        </Loaded>
      )}
    </section>
  );
}
