import { useEffect, useRef, type JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { columnsOf } from "../components/grid";
import { Loaded, Notice, Prose } from "../components/States";
import { counted, wordOf } from "../format";
import { RuleOutcome, type RuleResult } from "../gen/fabscope/v1/guidance_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { lastPart, linkTo, projectOf, useParam } from "../url";
import { adviceOf, gainText, groupedBy, tallyText, type Advice } from "./advice";
import { BoundNotice } from "./BoundNotice";
import { SpotLink } from "./SpotLink";

const SHOWN_SUBJECTS = 5;

const ruleLink = (run: Run, rule: string) =>
  linkTo("rules", rule, { project: lastPart(projectOf(run.name)) });

function Subject({ run, result }: { run: Run; result: RuleResult }) {
  const { subject, shortfall, detail } = result;
  const parts = [shortfall, detail].filter(Boolean);
  if (!subject && parts.length === 0) return null;
  return (
    <li>
      {subject && (
        <>
          <b>{subject}</b>
          {parts.length > 0 && ": "}
        </>
      )}
      <Prose text={parts.join("; ")} /> <SpotLink run={run.name} result={result} />
    </li>
  );
}

function RuleSection({ run, results }: { run: Run; results: Advice }) {
  const [first] = results;
  const isChosen = useParam("rule")[0] === first.rule;
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isChosen) section.current?.scrollIntoView({ block: "center" });
  }, [isChosen]);
  const subjects = results.map((result, i) => <Subject key={i} run={run} result={result} />);
  return (
    <section aria-label={first.rule} aria-current={isChosen || undefined} ref={section}>
      <div className="toolbar">
        {first.cause && <h3>{first.title}</h3>}
        <Link href={ruleLink(run, first.rule)}>{first.rule}</Link>
      </div>
      <ul>{subjects.slice(0, SHOWN_SUBJECTS)}</ul>
      {subjects.length > SHOWN_SUBJECTS && (
        <details>
          <summary>{subjects.length - SHOWN_SUBJECTS} more</summary>
          <ul>{subjects.slice(SHOWN_SUBJECTS)}</ul>
        </details>
      )}
      <b>Fix:</b> <Prose text={first.fix} />
    </section>
  );
}

function AdviceCard({ run, advice, rank }: { run: Run; advice: Advice; rank: number }) {
  const title = advice[0].cause || advice[0].title;
  return (
    <article className="advice" aria-label={title}>
      <div className="toolbar">
        <h2>
          {rank}. {title}
        </h2>
        {gainText(advice) && <span className="badge warning">{gainText(advice)}</span>}
      </div>
      {groupedBy(advice, ({ rule }) => rule).map((results) => (
        <RuleSection key={results[0].rule} run={run} results={results} />
      ))}
    </article>
  );
}

function OtherResults({ run, results }: { run: Run; results: RuleResult[] }) {
  const grid = {
    id: "others",
    title: "Met, or without data",
    columns: columnsOf("Outcome", "Rule", "Subject", "Actual", "Condition", "Detail"),
    rows: results
      .filter(({ outcome }) => outcome !== RuleOutcome.NOT_MET)
      .map((result) => ({
        outcome: wordOf(RuleOutcome, result.outcome),
        rule: result.rule,
        subject: result.subject,
        actual: result.actualText,
        condition: result.condition,
        detail: result.detail,
      })),
  };
  return (
    <DataTable
      grid={grid}
      cell={({ rule, detail }, column) =>
        column === "rule" ? (
          <Link href={ruleLink(run, String(rule))}>{rule}</Link>
        ) : column === "detail" ? (
          <Prose text={String(detail)} />
        ) : undefined
      }
    />
  );
}

export function GuidanceView({ run }: { run: Run }): JSX.Element {
  return (
    <Loaded query={useCall(api.getGuidance, { run: run.name })} what="the guidance">
      {(guidance) => {
        const { results, mutedRules, omittedResults, gainsAreReplayed } = guidance;
        const advice = adviceOf(results);
        return (
          <>
            <BoundNotice guidance={guidance} />
            <Notice>
              {tallyText(results)}.
              {advice.some((each) => gainText(each) !== "") &&
                ` These are rules of thumb. The times to win are upper bounds ${gainsAreReplayed ? "from a replay of the trace" : "that no replay has checked"}, and overlap.`}
              {mutedRules.length > 0 && ` Muted: ${mutedRules.join(", ")}.`}
              {omittedResults > 0 && ` ${counted(omittedResults, "lesser result")} left out.`}
            </Notice>
            {advice.map((each, i) => (
              <AdviceCard key={i} run={run} advice={each} rank={i + 1} />
            ))}
            <OtherResults run={run} results={results} />
          </>
        );
      }}
    </Loaded>
  );
}
