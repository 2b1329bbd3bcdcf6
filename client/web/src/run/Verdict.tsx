import type { JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { BuildHeadline } from "../builds/BuildView";
import { Loaded, Notice, Prose } from "../components/States";
import { counted } from "../format";
import { Severity } from "../gen/fabscope/v1/diagnostic_pb";
import { RunStatus, type Run } from "../gen/fabscope/v1/run_pb";
import { adviceOf, gainText, tallyText, type Advice } from "../guidance/advice";
import { BoundNotice } from "../guidance/BoundNotice";
import { SpotLink } from "../guidance/SpotLink";
import { lastPart, linkTo } from "../url";

function Item({ run, advice }: { run: Run; advice: Advice }) {
  const [first, ...others] = advice;
  return (
    <li>
      <Link href={linkTo(run.name, "guidance", { rule: first.rule })}>
        {first.cause || first.title + (first.subject && `: ${first.subject}`)}
      </Link>
      {!first.cause && others.length > 0 && ` and ${counted(others.length, "other")}`}
      {gainText(advice) && ` (${gainText(advice)})`}. <Prose text={first.fix} />{" "}
      <SpotLink run={run.name} result={first} />
    </li>
  );
}

export function Verdict({ run }: { run: Run }): JSX.Element {
  const guidance = useCall(api.getGuidance, { run: run.name });
  const hang = run.diagnostics.find(({ code }) => code === "hang");
  const problems = run.diagnostics.filter(
    (found) => found.severity !== Severity.INFO && found !== hang,
  );
  return (
    <section aria-label="Verdict">
      {hang && (
        <Notice tone="bad">
          <b>This run hangs.</b> {hang.message.replace(/ `fabscope stalls`.*/, "")}{" "}
          <Link href={linkTo(run.name, "stalls")}>See the diagnosis</Link>
        </Notice>
      )}
      {run.status === RunStatus.FAILED && (
        <Notice tone="bad">
          <b>The program reported failure.</b>
        </Notice>
      )}
      {run.status === RunStatus.ABORTED && (
        <Notice tone="bad">
          <b>The run was aborted.</b> Its files are empty or cut off.
        </Notice>
      )}
      {run.copyOf && (
        <Notice tone="bad">
          <b>The run is stale.</b> Its measurements are those of{" "}
          <Link href={linkTo(run.copyOf)}>{lastPart(run.copyOf)}</Link>, of another commit.
        </Notice>
      )}
      {run.contents?.build && <BuildHeadline run={run} />}
      {problems.length > 0 && (
        <Notice tone="warning">
          <b>The capture is incomplete or doubtful.</b>
          <ul>
            {problems.slice(0, 3).map(({ file, message }, i) => (
              <li key={i}>
                {file && `${file}: `}
                <Prose text={message} />
              </li>
            ))}
            {problems.length > 3 && (
              <li>{counted(problems.length - 3, "more warning")}, under Diagnostics.</li>
            )}
          </ul>
        </Notice>
      )}
      {guidance.data && <BoundNotice guidance={guidance.data} />}
      <Loaded query={guidance} what="the guidance">
        {({ results }) => {
          const advice = adviceOf(results).filter(
            ([{ rule }]) => !["AIE_HANG", "INCOMPLETE_CAPTURE", "TRACE_BUFFER_FULL"].includes(rule),
          );
          if (advice.length === 0)
            return (
              <Notice>
                <Link href={linkTo(run.name, "guidance")}>Guidance</Link>: {tallyText(results)}.
              </Notice>
            );
          return (
            <Notice>
              <b>What to improve first</b> ·{" "}
              <Link href={linkTo(run.name, "guidance")}>all guidance</Link>
              <ol>
                {advice.slice(0, 3).map((item, i) => (
                  <Item key={i} run={run} advice={item} />
                ))}
              </ol>
            </Notice>
          );
        }}
      </Loaded>
    </section>
  );
}
