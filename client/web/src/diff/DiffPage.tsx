import type { JSX } from "react";
import { Link } from "wouter";
import { api, useCall, type Method } from "../api";
import { TextField } from "../components/Fields";
import { Page } from "../components/Page";
import { Failure, Loaded, Notice, Notices, Prose, toneOf } from "../components/States";
import { counted, momentText, numberText, shortCommit } from "../format";
import type { Diff } from "../gen/fabscope/v1/diff_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { ChangeReview } from "../history/ChangeReview";
import { openTrace } from "../timeline/trace";
import { diffLink, lastPart, linkTo, useParam } from "../url";
import { ChangeTables } from "./ChangeTables";
import { readFields, type Comparison, type Side } from "./comparison";
import { offsetOf, PairedTimelines } from "./PairedTimelines";
import { showPair } from "./usePair";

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

function AlignmentFields({ hasTraces, autoOffset }: { hasTraces: boolean; autoOffset: string }) {
  return (
    <div className="toolbar">
      <label title="For a kernel, span or track that has another name in the candidate">
        Renamed
        <TextField param="map" label="Renamed" placeholder="OLD=NEW" onEnter />
      </label>
      {hasTraces && (
        <>
          <label title="Lays the runs over each other at this span, or at its Nth occurrence">
            Anchor
            <TextField
              param="anchor"
              label="Anchor"
              placeholder="NAME or NAME#N"
              clears={["offset"]}
              onEnter
            />
          </label>
          <label title="Subtracted from the candidate's times">
            Offset
            <TextField
              param="offset"
              label="Offset"
              placeholder={`auto${autoOffset}`}
              clears={["anchor"]}
              onEnter
            />
          </label>
        </>
      )}
    </div>
  );
}

function SpanCounts({ diff }: { diff: Diff }) {
  const { pair, text } = diff.divergence ?? {};
  return (
    <p className="quiet">
      {counted(diff.matchedSpans, "span")} matched, {numberText(diff.addedSpans)} added,{" "}
      {numberText(diff.removedSpans)} removed. Offset: {diff.offsetBasis}.{" "}
      {pair && (
        <button className="link" title={text} onClick={() => showPair(pair)}>
          Go to where they first differ
        </button>
      )}
    </p>
  );
}

// With what was asked, since an answer stays on the screen while the next is on its way.
const compare: Method<Comparison, { diff: Diff; comparison: Comparison }> = async (
  comparison,
  options,
) => ({
  diff: await api.compareRuns({ comparison }, options),
  comparison,
});

function Compared({ base, candidate }: Record<Side, Run>) {
  const hasTraces = base.spanCount > 0n && candidate.spanCount > 0n;
  const baseTrace = useCall(openTrace, hasTraces ? { run: base.name } : null);
  const candidateTrace = useCall(openTrace, hasTraces ? { run: candidate.name } : null);
  const [[offset], [anchor], [map]] = [useParam("offset"), useParam("anchor"), useParam("map")];
  const unit = baseTrace.data?.unit;
  const settings = readFields({ offset, anchor, map }, unit);
  const query = useCall(
    compare,
    baseTrace.isLoading || typeof settings === "string"
      ? null
      : { ...settings, base: base.name, candidate: candidate.name },
    { keep: true },
  );
  const autoOffset =
    query.data && unit ? `: ${momentText(offsetOf(query.data.diff, unit), unit)}` : "";
  const traceError = baseTrace.error ?? candidateTrace.error;
  return (
    <>
      <AlignmentFields hasTraces={hasTraces} autoOffset={autoOffset} />
      {typeof settings === "string" ? (
        <Notice tone="bad">{settings}</Notice>
      ) : (
        <Loaded query={query} what="the diff">
          {({ diff, comparison }) => (
            <>
              <Findings diff={diff} />
              {!hasTraces && (
                <Notice>Only figures are compared, as not both runs have a trace.</Notice>
              )}
              {traceError && <Failure error={traceError} />}
              {baseTrace.data && candidateTrace.data && (
                <>
                  <PairedTimelines
                    diff={diff}
                    comparison={comparison}
                    base={baseTrace.data}
                    candidate={candidateTrace.data}
                  />
                  <SpanCounts diff={diff} />
                </>
              )}
              <ChangeTables diff={diff} comparison={comparison} />
            </>
          )}
        </Loaded>
      )}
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
                  {change && (
                    <ChangeReview name={fullName(change)} base={base} candidate={candidate} />
                  )}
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
