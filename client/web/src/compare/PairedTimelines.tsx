// Two timelines that move together, coloured by the alignment of their spans.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { useMemo, type JSX } from "react";
import { api, useCall } from "../api";
import { Facts, Legend } from "../components/Facts";
import { TextField } from "../components/Fields";
import { Failure } from "../components/States";
import { durationText, momentText, percentText } from "../format";
import {
  PairKind,
  type ComparisonSchema,
  type Diff,
  type SpanPair,
} from "../gen/fabscope/v1/diff_pb";
import { TrackRole, type Span, type Track } from "../gen/fabscope/v1/trace_pb";
import { COLORS } from "../theme";
import {
  FilterFields,
  spanFacts,
  SpanSearch,
  useSelectedSpan,
  ZoomControls,
} from "../timeline/controls";
import { stretchOfSpan, type Mark } from "../timeline/scene";
import { Timeline } from "../timeline/Timeline";
import type { Trace } from "../timeline/trace";
import { stretchOf, useViewport, windowOf, type Stretch } from "../timeline/viewport";
import { lastPart, setParams, useIdParam, useParams } from "../url";

export type Comparison = MessageInitShape<typeof ComparisonSchema>;

const PAIRS_IN_VIEW = 10_000;
const NOTABLE_RATIO = 1.25;
// Calls and transfers of the host differ by this much for no reason.
const HOST_JITTER_NS = 50_000;
const HOST_ROLES = [TrackRole.HOST_API, TrackRole.HOST_TRANSFER, TrackRole.KERNEL_ENQUEUE];
const unchanged = () => COLORS.grey;

const LEGEND: [string, string][] = [
  [COLORS.blue, "added"],
  [COLORS.orange, "removed"],
  [COLORS.red, "over 25 % slower"],
  [COLORS.sky, "over 25 % faster"],
  [COLORS.grey, "alike"],
];

function colorOfPair({ base, candidate }: SpanPair, timedByHost: Set<number>): string | undefined {
  if (!base || !candidate) return base ? COLORS.orange : COLORS.blue;
  const [before, after] = [Number(base.duration), Number(candidate.duration)];
  if (timedByHost.has(base.track) && Math.abs(after - before) < HOST_JITTER_NS) return undefined;
  return after > NOTABLE_RATIO * before
    ? COLORS.red
    : before > NOTABLE_RATIO * after
      ? COLORS.sky
      : undefined;
}

function useMarks(comparison: Comparison, view: Stretch, offset: number, baseTracks: Track[]) {
  const request = {
    comparison,
    baseView: windowOf(view),
    candidateView: windowOf({ start: view.start + offset, end: view.end + offset }),
    pageSize: PAIRS_IN_VIEW,
  };
  // Apart, so that the few edits are not lost among the many matches.
  const edits = useCall(
    api.listSpanPairs,
    { ...request, kinds: [PairKind.ADDED, PairKind.REMOVED] },
    { keep: true },
  );
  const matches = useCall(
    api.listSpanPairs,
    { ...request, kinds: [PairKind.MATCHED] },
    { keep: true },
  );
  const marks = useMemo(() => {
    const timedByHost = new Set(
      baseTracks.filter(({ role }) => HOST_ROLES.includes(role)).map(({ id }) => id),
    );
    const sides = { base: [] as Mark[], candidate: [] as Mark[] };
    for (const pair of [...(matches.data?.pairs ?? []), ...(edits.data?.pairs ?? [])]) {
      const color = colorOfPair(pair, timedByHost);
      for (const side of ["base", "candidate"] as const) {
        const span = pair[side];
        if (span && color)
          sides[side].push({ ...stretchOfSpan(span), id: span.id, track: span.track, color });
      }
    }
    return sides;
  }, [edits.data, matches.data, baseTracks]);
  return {
    ...marks,
    isPartial: Boolean(edits.data?.nextPageToken || matches.data?.nextPageToken),
    error: edits.error ?? matches.error,
  };
}

interface Props {
  diff: Diff;
  comparison: Comparison;
  base: Trace;
  candidate: Trace;
  offsetIsValid: boolean;
}

export function PairedTimelines({
  diff,
  comparison,
  base,
  candidate,
  offsetIsValid,
}: Props): JSX.Element {
  const offset = Number(diff.offsetNs ?? diff.offsetCycles ?? 0);
  const both = (first: Stretch, second: Stretch) => ({
    start: Math.min(first.start, second.start - offset),
    end: Math.max(first.end, second.end - offset),
  });
  const active = base.active && candidate.active && both(base.active, candidate.active);
  const viewport = useViewport({ ...both(base, candidate), active });
  const params = useParams();
  const marks = useMarks(
    comparison,
    stretchOf(params.get("from"), params.get("to")) ?? viewport.whole,
    offset,
    base.tracks,
  );

  const [baseId, candidateId] = [useIdParam("base.span"), useIdParam("candidate.span")];
  const chosenBase = useSelectedSpan(base.run, "base.span", viewport).data?.span;
  const chosenCandidate = useSelectedSpan(candidate.run, "candidate.span", viewport, offset).data
    ?.span;
  const scope =
    baseId !== undefined
      ? { case: "baseSpan" as const, value: baseId }
      : candidateId !== undefined
        ? { case: "candidateSpan" as const, value: candidateId }
        : undefined;
  const partners = useCall(api.listSpanPairs, scope ? { comparison, scope } : null);
  const pair = partners.data?.pairs[0];
  const selected = {
    base: chosenBase ?? pair?.base,
    candidate: chosenCandidate ?? pair?.candidate,
  };

  const side = (name: "base" | "candidate", title: string, trace: Trace) => {
    const select = (id: bigint | undefined) =>
      setParams({ "base.span": null, "candidate.span": null, [`${name}.span`]: id });
    return (
      <>
        <div className="toolbar">
          <FilterFields prefix={`${name}.`} of={`${name} `} />
          <SpanSearch trace={trace} prefix={`${name}.`} of={`${name} `} onFind={select} />
        </div>
        <Timeline
          trace={trace}
          viewport={viewport}
          label={`${title}: ${lastPart(trace.run)}`}
          prefix={`${name}.`}
          maxHeight="31vh"
          offset={name === "base" ? 0 : offset}
          colorOf={unchanged}
          marks={marks[name]}
          selected={selected[name]}
          onSelect={select}
        />
      </>
    );
  };
  const panel = (title: string, span: Span | undefined, trace: Trace, shift: number) => (
    <section aria-label={`Selected in the ${title}`}>
      {span ? (
        <Facts
          facts={[
            [
              "In the",
              <button
                className="link"
                title="Bring it into view"
                onClick={() =>
                  viewport.reveal({
                    start: Number(span.start) - shift,
                    end: Number(span.start + span.duration) - shift,
                  })
                }
              >
                {title}
              </button>,
            ],
            ...spanFacts(span, trace),
          ]}
        />
      ) : (
        <p className="quiet">
          {partners.isPending ? "Looking for its partner…" : `The ${title} has no such span.`}
        </p>
      )}
    </section>
  );
  const change =
    selected.base &&
    selected.candidate &&
    Number(selected.candidate.duration - selected.base.duration);
  return (
    <section aria-label="Timelines">
      <div className="toolbar">
        <label title="Subtracted from the candidate's times">
          Offset
          <TextField
            param="offset"
            label="Offset"
            placeholder={`auto: ${momentText(offset, base.unit)}`}
            invalid={!offsetIsValid}
            onEnter
          />
        </label>
        <ZoomControls viewport={viewport} unit={base.unit} active={active} />
      </div>
      {side("base", "Base", base)}
      {side("candidate", "Candidate", candidate)}
      <div className="toolbar">
        <Legend entries={LEGEND} />
        {marks.isPartial && (
          <span className="badge warning">Too many spans to colour them all: zoom in</span>
        )}
        {change !== undefined && selected.base!.duration > 0n && (
          <b>
            The candidate's span takes {durationText(Math.abs(change), base.unit)}{" "}
            {change < 0 ? "less" : "more"} (
            {percentText((100 * change) / Number(selected.base!.duration))}).
          </b>
        )}
      </div>
      {(marks.error ?? partners.error) && <Failure error={marks.error ?? partners.error} />}
      {(selected.base ?? selected.candidate) && (
        <>
          {panel("base", selected.base, base, 0)}
          {panel("candidate", selected.candidate, candidate, offset)}
        </>
      )}
    </section>
  );
}
