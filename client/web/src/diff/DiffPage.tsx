import type { JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { Page } from "../components/Page";
import { Failure, Loaded, Notice, Notices, Prose, toneOf } from "../components/States";
import { counted, numberText, parseTime, shortCommit } from "../format";
import type { Diff } from "../gen/fabscope/v1/diff_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { ChangeReview } from "../history/ChangeReview";
import { openTrace } from "../timeline/trace";
import { diffLink, lastPart, linkTo, setParams, useParam } from "../url";
import { ChangeTables, selectPair } from "./ChangeTables";
import type { Comparison } from "./marks";
import { PairedTimelines } from "./PairedTimelines";

const FIRST_FINDINGS = 3;

function Findings({ diff }: { diff: Diff }) {
  const findings = diff.findings.map(({ effect, text }, i) => (
    <Notice key={i} tone={toneOf(effect)}>
      <Prose text={text} />
    </Notice>
  ));
  const rest = findings.slice(FIRST_FINDINGS);
  return (
    <section aria-label="Findings">
      {findings.slice(0, FIRST_FINDINGS)}
      <Notices tone="warning" texts={diff.warnings} />
      {rest.length > 0 && (
        <details>
          <summary>{counted(rest.length, "more finding")}</summary>
          {rest}
        </details>
      )}
    </section>
  );
}

function Compared({ base, candidate }: { base: Run; candidate: Run }) {
  const hasTraces = base.spanCount > 0n && candidate.spanCount > 0n;
  const baseTrace = useCall(openTrace, hasTraces ? { run: base.name } : null);
  const candidateTrace = useCall(openTrace, hasTraces ? { run: candidate.name } : null);
  const [offsetText] = useParam("offset");
  const offset = baseTrace.data && parseTime(offsetText, baseTrace.data.unit);
  const comparison: Comparison = {
    base: base.name,
    candidate: candidate.name,
    alignment: offset === undefined ? undefined : { case: "offset", value: BigInt(offset) },
  };
  const query = useCall(api.compareRuns, baseTrace.isLoading ? null : { comparison }, {
    keep: true,
  });
  return (
    <>
      {query.isError && offsetText && (
        <button onClick={() => setParams({ offset: null })}>Align automatically</button>
      )}
      <Loaded query={query} what="the diff">
        {(diff) => (
          <>
            <Findings diff={diff} />
            {!hasTraces && (
              <Notice>Only figures are compared, as not both runs have a trace.</Notice>
            )}
            {(baseTrace.error ?? candidateTrace.error) && (
              <Failure error={baseTrace.error ?? candidateTrace.error} />
            )}
            {baseTrace.data && candidateTrace.data && (
              <>
                <PairedTimelines
                  diff={diff}
                  comparison={comparison}
                  base={baseTrace.data}
                  candidate={candidateTrace.data}
                  offsetIsValid={!offsetText || offset !== undefined}
                />
                <p className="quiet">
                  {counted(diff.matchedSpans, "span")} matched, {numberText(diff.addedSpans)} added,{" "}
                  {numberText(diff.removedSpans)} removed. Offset: {diff.offsetBasis}.{" "}
                  {diff.divergence?.pair && (
                    <button
                      className="link"
                      title={diff.divergence.text}
                      onClick={() => selectPair(diff.divergence!.pair!)}
                    >
                      Go to where they first differ
                    </button>
                  )}
                </p>
              </>
            )}
            <ChangeTables diff={diff} />
          </>
        )}
      </Loaded>
    </>
  );
}

export function DiffPage({ project }: { project: string }): JSX.Element {
  const fullName = (text: string) => (text.includes("/") ? text : `${project}/runs/${text}`);
  const [[baseText], [candidateText], [change]] = [
    useParam("base"),
    useParam("candidate"),
    useParam("change"),
  ];
  const isComplete = Boolean(baseText && candidateText);
  const baseQuery = useCall(api.getRun, isComplete ? { name: fullName(baseText) } : null);
  const candidateQuery = useCall(api.getRun, isComplete ? { name: fullName(candidateText) } : null);
  const runLink = ({ name, commit }: Run) => (
    <>
      <Link href={linkTo(name)}>{lastPart(name)}</Link>
      {commit && <code>{shortCommit(commit)}</code>}
    </>
  );
  return (
    <Page title="Diff" project={project}>
      {!isComplete ? (
        <Notice>
          Pick two <Link href={linkTo(project)}>runs</Link> to compare.
        </Notice>
      ) : (
        <Loaded query={baseQuery} what="the base">
          {(base) => (
            <Loaded query={candidateQuery} what="the candidate">
              {(candidate) => (
                <>
                  <div className="toolbar">
                    Base {runLink(base)} → candidate {runLink(candidate)}
                    <Link
                      role="button"
                      className="outline secondary"
                      href={diffLink(candidate.name, base.name)}
                    >
                      Swap
                    </Link>
                  </div>
                  {change && <ChangeReview name={fullName(change)} candidate={candidate} />}
                  <Compared
                    key={`${base.name} ${candidate.name}`}
                    base={base}
                    candidate={candidate}
                  />
                </>
              )}
            </Loaded>
          )}
        </Loaded>
      )}
    </Page>
  );
}
