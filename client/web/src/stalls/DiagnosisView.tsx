import type { JSX } from "react";
import { Notice, Prose } from "../components/States";
import { Verdict, type Diagnosis, type Wait } from "../gen/fabscope/v1/stall_pb";
import { setParams } from "../url";

export function DiagnosisView({
  diagnosis,
  label,
}: {
  diagnosis: Diagnosis;
  label: string;
}): JSX.Element {
  const { hung, verdict, text, fix, culprits, victims, observed, inferred } = diagnosis;
  const waits = [...diagnosis.stalledPath, ...diagnosis.holderPath];
  const isLong = waits.length > 4;
  const evidence = [
    ...(isLong ? waits.map((wait) => wait.text) : []),
    ...(victims.length > 0 ? [`Victims: ${victims.join(", ")}`] : []),
    ...observed.map((line) => `Observed: ${line}`),
    ...inferred.map((line) => `Note: ${line}`),
  ];
  const step = (wait: Wait) => (
    <button
      className="link"
      title="Show it in the graph"
      onClick={() => setParams({ "graph.find": wait.waiter })}
    >
      {wait.text}.
    </button>
  );
  return (
    <section aria-label={label}>
      <Notice tone={hung ? "bad" : verdict === Verdict.NO_HANG ? "good" : "plain"}>
        <b>
          {isLong && verdict === Verdict.UNSPECIFIED ? (
            <>
              {step(waits[0]!)} After {waits.length - 2} more waits: {step(waits.at(-1)!)}
            </>
          ) : (
            <Prose text={text} />
          )}
        </b>
        {fix && (
          <div>
            Fix: <Prose text={fix} />
          </div>
        )}
        {culprits.length > 0 && <div>Culprits: {culprits.join(", ")}</div>}
        {evidence.length > 0 && (
          <details>
            <summary>Evidence</summary>
            <ul>
              {evidence.map((line, i) => (
                <li key={i}>
                  <Prose text={line} />
                </li>
              ))}
            </ul>
          </details>
        )}
      </Notice>
    </section>
  );
}
