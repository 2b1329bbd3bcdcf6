// Two timelines that move together, coloured by the alignment of their spans.
import type { JSX } from "react";
import { api, useCall } from "../api";
import { Facts } from "../components/Facts";
import { TextField } from "../components/Fields";
import { Legend } from "../components/Legend";
import { Failure } from "../components/States";
import { durationText, momentText, percentText } from "../format";
import type { Diff } from "../gen/fabscope/v1/diff_pb";
import type { Span } from "../gen/fabscope/v1/trace_pb";
import { FilterFields, ZoomControls } from "../timeline/controls";
import { spanFacts, useSelectedSpan } from "../timeline/selection";
import { SpanSearch } from "../timeline/SpanSearch";
import { Timeline } from "../timeline/Timeline";
import type { Trace } from "../timeline/trace";
import { stretchOf, useViewport, type Stretch } from "../timeline/viewport";
import { lastPart, setParams, useIdParam, useParams } from "../url";
import { LEGEND, unchanged, useMarks, type Comparison } from "./marks";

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
  const chosenBase = useSelectedSpan(base, "base.span", viewport).data?.span;
  const chosenCandidate = useSelectedSpan(candidate, "candidate.span", viewport, offset).data?.span;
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
