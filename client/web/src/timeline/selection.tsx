// The selected span: fetching it, and its details.
import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect, useRef, type JSX } from "react";
import { api, useCall } from "../api";
import { Facts, type Fact } from "../components/Facts";
import { bytesText, counted, durationText, momentText, numberText } from "../format";
import type { SpanDetails } from "../gen/fabscope/v1/timeline_pb";
import type { Span } from "../gen/fabscope/v1/trace_pb";
import { setParams, useIdParam, useParams } from "../url";
import { stretchOfSpan } from "./scene";
import type { Trace } from "./trace";
import type { Viewport } from "./viewport";

/** The span of the parameter `param`. A new one is brought into view, but a link keeps its own view. */
export function useSelectedSpan(
  { run, clock }: Pick<Trace, "run" | "clock">,
  param: string,
  viewport: Viewport,
): UseQueryResult<SpanDetails> {
  const id = useIdParam(param);
  const query = useCall(api.getSpan, id === undefined ? null : { run, id, clock });
  const hasView = useParams().has("from");
  const revealed = useRef(hasView ? id : undefined);
  const span = query.data?.span;
  useEffect(() => {
    if (!span || revealed.current === span.id) return;
    revealed.current = span.id;
    viewport.reveal(stretchOfSpan(span));
  }, [span, viewport]);
  return query;
}

export function spanFacts(span: Span, { tracks, unit }: Pick<Trace, "tracks" | "unit">): Fact[] {
  const track = tracks.find(({ id }) => id === span.track);
  return [
    ["Name", span.name],
    ["Start", momentText(Number(span.start), unit)],
    [
      "Duration",
      !span.instant &&
        durationText(span.duration, unit) + (span.unfinished ? ", and still open" : ""),
    ],
    ["Value", span.value !== undefined && `${numberText(span.value)} ${track?.unit}`],
    ["Pulses", span.pulses > 0n && numberText(span.pulses)],
    ["Size", span.bytes !== undefined && bytesText(span.bytes)],
    ["Address", span.address !== undefined && `0x${span.address.toString(16)}`],
    ["Detail", span.detail],
    ["Track", track?.path.join(" / ")],
  ];
}

export function SpanPanel({ details }: { details: SpanDetails }): JSX.Element {
  const list = (spans: Span[]) =>
    spans.length > 0 && (
      <>
        {spans.slice(0, 8).map(({ id, name }) => (
          <button key={id} className="badge" onClick={() => setParams({ span: id })}>
            {name}
          </button>
        ))}
        {spans.length > 8 && counted(spans.length - 8, "other")}
      </>
    );
  return (
    <section aria-label="Selected span">
      <Facts
        facts={[
          ...spanFacts(details.span!, details),
          ["Waits for", list(details.waitsFor)],
          ["Awaited by", list(details.awaitedBy)],
        ]}
      />
    </section>
  );
}
