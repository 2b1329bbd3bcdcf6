// The page of a commit, or of one run's check.
import { create, fromJsonString } from "@bufbuild/protobuf";
import type { JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { columnsOf, type Grid } from "../components/grid";
import { OuterLink } from "../components/OuterLink";
import { Page } from "../components/Page";
import { Loaded, Notice, Notices } from "../components/States";
import { term } from "../filter";
import { shortCommit } from "../format";
import {
  CheckKind,
  CheckOutcome,
  CheckRunsRequestSchema,
  type CheckRunsRequest,
  type TestCheck,
} from "../gen/fabscope/v1/check_pb";
import { RunBadges } from "../run/RunBadges";
import { diffLink, lastPart, linkTo, useParams } from "../url";
import { Outcome, outcomeText, toneOfOutcome } from "./Outcome";

function gridOfCheck({ cohort, results }: TestCheck, index: number): Grid {
  const shown = results.filter(
    ({ kind, outcome }) => kind !== CheckKind.RUN || outcome !== CheckOutcome.PASSED,
  );
  return {
    id: `check${index}`,
    title: `Figures of ${cohort?.text}`,
    columns: [
      ...columnsOf("Outcome", "What", "Baseline", "Now", "Limit"),
      { id: "change", title: "Change", unit: "%" },
      ...columnsOf("Detail"),
    ],
    rows: shown.map((result) => ({
      code: result.outcome,
      outcome: outcomeText(result.outcome),
      what: result.name + (result.perCall ? " per call" : ""),
      baseline: result.baseline,
      now: result.value,
      limit: result.limit,
      change: result.changePct,
      detail: result.detail,
    })),
  };
}

function TestSection({ test, index }: { test: TestCheck; index: number }) {
  return (
    <article aria-label={test.cohort?.text} className={`standing ${toneOfOutcome(test.outcome)}`}>
      <div className="toolbar">
        <h2>{test.cohort?.text}</h2>
        <Outcome outcome={test.outcome} />
        {test.baselineRun &&
          test.runs.map((run) => (
            <Link key={run} href={diffLink(test.baselineRun, run)}>
              Compare {lastPart(test.baselineRun)} with {lastPart(run)}
            </Link>
          ))}
        {test.range?.url && <OuterLink href={test.range.url}>The commits between</OuterLink>}
      </div>
      <Notices texts={[test.baselineText, ...test.notes].filter(Boolean)} />
      <DataTable
        grid={gridOfCheck(test, index)}
        cell={(row, column) =>
          column === "outcome" ? <Outcome outcome={Number(row.code)} /> : undefined
        }
      />
    </article>
  );
}

function RunsOfCommit({ project, commit }: { project: string; commit: string }) {
  const query = useCall(api.listRuns, {
    parent: project,
    filter: term("commit", commit),
    pageSize: 1000,
  });
  return (
    <Loaded query={query} what="the runs">
      {({ runs }) => (
        <section aria-label="Runs">
          <h2>{runs.find(({ git }) => git?.subject)?.git?.subject ?? "Runs"}</h2>
          <ul>
            {runs.map((run) => (
              <li key={run.name}>
                <Link href={linkTo(run.name)}>{lastPart(run.name)}</Link> <RunBadges run={run} />
                <span className="quiet">
                  {[run.test, run.platform, run.branch].filter(Boolean).join(" · ")}
                </span>
              </li>
            ))}
          </ul>
        </section>
      )}
    </Loaded>
  );
}

function readOptions(json: string): CheckRunsRequest | undefined {
  try {
    return json ? fromJsonString(CheckRunsRequestSchema, json) : create(CheckRunsRequestSchema);
  } catch {
    return undefined;
  }
}

export function CheckPage({ project }: { project: string }): JSX.Element {
  const params = useParams();
  const [commit, run, json] = [
    params.get("commit") ?? "",
    params.get("run") ?? "",
    params.get("options") ?? "",
  ];
  const options = readOptions(json);
  const candidate: CheckRunsRequest["candidate"] = run
    ? { case: "run", value: `${project}/runs/${run}` }
    : { case: "commit", value: commit };
  const query = useCall(api.checkRuns, options ? { ...options, parent: project, candidate } : null);
  return (
    <Page title={run ? `Check of ${run}` : `Commit ${shortCommit(commit)}`} project={project}>
      {json && (
        <Notice tone={options ? "plain" : "bad"}>
          {options ? "This check has options of its own" : "These options cannot be read"}:{" "}
          <code>{json}</code>.{" "}
          <Link href={linkTo(project, "check", { commit, run })}>Check by the policy alone</Link>
        </Notice>
      )}
      {options && (
        <Loaded query={query} what="the check">
          {({ outcome, text, tests }) => (
            <>
              <Notice tone={toneOfOutcome(outcome)}>{text}</Notice>
              {tests.map((test, i) => (
                <TestSection key={i} test={test} index={i} />
              ))}
            </>
          )}
        </Loaded>
      )}
      {run ? (
        <Link href={linkTo(`${project}/runs/${run}`)}>Open the run</Link>
      ) : (
        <RunsOfCommit project={project} commit={commit} />
      )}
    </Page>
  );
}
