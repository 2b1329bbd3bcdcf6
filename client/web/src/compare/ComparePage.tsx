import { useMutation } from "@tanstack/react-query";
import { useMemo, type JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { Tables } from "../components/DataTable";
import type { Grid, Row } from "../components/grid";
import { Page } from "../components/Page";
import { Failure, Loaded, Notice, Notices, Prose } from "../components/States";
import { counted, numberText, parseTime, shortCommit } from "../format";
import type { Diff, SpanPair } from "../gen/fabscope/v1/diff_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { ReviewButtons, toneOf } from "../project/ChangeList";
import { openTrace } from "../timeline/trace";
import { compareLink, lastPart, linkTo, projectOf, setParams, useParam } from "../url";
import { PairedTimelines, type Comparison } from "./PairedTimelines";

const FIRST_FINDINGS = 3;

function selectPair({ base, candidate }: SpanPair) {
  setParams({ "base.span": candidate ? null : base?.id, "candidate.span": candidate?.id });
  document.querySelector('[aria-label="Timelines"]')?.scrollIntoView({ block: "start" });
}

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

function ChangeTables({ diff }: { diff: Diff }) {
  // The table that leads into the timelines stands right below them.
  const tables = useMemo(
    () =>
      diff.tables.toSorted(
        (a, b) => Number(b.id.startsWith("names")) - Number(a.id.startsWith("names")),
      ),
    [diff],
  );
  const jump = useMutation({
    mutationFn: async ({ name, kind }: Row) => {
      // The table has the candidate's name, and a filter matches a name in either run.
      const { pairs } = await api.listSpanPairs({
        comparison: {
          base: diff.base,
          candidate: diff.candidate,
          filter: { names: [String(name)] },
        },
        pageSize: 10_000,
      });
      const named = pairs.filter((pair) => (pair.candidate ?? pair.base)?.name === name);
      const { tracks } = await openTrace({ run: diff.candidate }, {});
      const isOfKind = (pair: SpanPair) =>
        (kind === "compute unit") ===
        Boolean(tracks.find(({ id }) => id === pair.candidate?.track)?.computeUnit);
      const size = (pair: SpanPair) =>
        Math.abs(Number((pair.candidate?.duration ?? 0n) - (pair.base?.duration ?? 0n)));
      const [greatest] = (named.length > 0 ? named : pairs).sort(
        (a, b) => Number(isOfKind(b)) - Number(isOfKind(a)) || size(b) - size(a),
      );
      if (!greatest) throw new Error(`No span is named ${name}.`);
      selectPair(greatest);
    },
  });
  const cell = (grid: Grid) => (row: Row, column: string) => {
    if (grid.id.startsWith("names") && column === "name") {
      return (
        <button className="link" title="Go to its greatest change" onClick={() => jump.mutate(row)}>
          {row.name}
        </button>
      );
    }
    if (!column.endsWith("_verdict")) return undefined;
    return row[column] === "changed" ? (
      <span className="badge warning">changed</span>
    ) : (
      <span className="quiet">{row[column]}</span>
    );
  };
  return (
    <>
      {jump.isError && <Failure error={jump.error} />}
      <Tables tables={tables} cell={cell} />
    </>
  );
}

/** `name` is the run that carries the review. */
function Review({ name, candidate }: { name: string; candidate: Run }) {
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

export function ComparePage({ project }: { project: string }): JSX.Element {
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
    <Page title="Compare" project={project}>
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
                      href={compareLink(candidate.name, base.name)}
                    >
                      Swap
                    </Link>
                  </div>
                  {change && <Review name={fullName(change)} candidate={candidate} />}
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
