import type { JSX } from "react";
import { api, useCall } from "../api";
import { Facts } from "../components/Facts";
import { TextField } from "../components/Fields";
import { Loaded, Notices, Prose } from "../components/States";
import { counted, durationText, numberText, tileText } from "../format";
import type { CapturePlan } from "../gen/fabscope/v1/stall_pb";
import { TimeUnit } from "../gen/fabscope/v1/trace_pb";
import { useIdParam, useParam } from "../url";

function Plan({ plan }: { plan: CapturePlan }) {
  const { iterationsInBuffer } = plan;
  return (
    <>
      <Facts
        facts={[
          ["Measured on tile", tileText(plan.tile)],
          ["Iterations", numberText(plan.iterationsSeen)],
          ["Steady from iteration", numberText(plan.steadyFromIteration)],
          ["Period", durationText(plan.periodCycles, TimeUnit.CYCLES)],
          [
            "The trace buffer holds",
            iterationsInBuffer !== undefined && `about ${counted(iterationsInBuffer, "iteration")}`,
          ],
        ]}
      />
      <Notices texts={plan.notes} />
      <div className="charts three">
        {plan.recipes.map(({ text, lines, needs }, i) => (
          <article key={i}>
            <b>{text}</b> In <code>xrt.ini</code>:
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

/** Returns the number, and the control. */
function useNumberField(
  param: string,
  label: string,
  hint: string,
): [bigint | undefined, JSX.Element] {
  const [text] = useParam(param);
  const value = useIdParam(param);
  return [
    value,
    <label>
      {label}
      <TextField
        param={param}
        label={label}
        placeholder={hint}
        invalid={text !== "" && value === undefined}
      />
    </label>,
  ];
}

export function CapturePlanView({ run }: { run: string }): JSX.Element {
  const [iteration, iterationField] = useNumberField(
    "iteration",
    "First iteration",
    "The first steady one",
  );
  const [iterationCount, countField] = useNumberField("count", "How many", "1");
  const query = useCall(api.planCapture, { run, iteration, iterationCount }, { keep: true });
  return (
    <section aria-label="Plan a delayed capture">
      <div className="toolbar">
        <h2>Plan a delayed capture</h2>
        {iterationField}
        {countField}
      </div>
      <Loaded query={query} what="the plan">
        {(plan) => <Plan plan={plan} />}
      </Loaded>
    </section>
  );
}
