// What stands around a timeline in every view.
import { useMutation, type UseQueryResult } from "@tanstack/react-query";
import { useEffect, useRef, useSyncExternalStore, type JSX } from "react";
import { api, errorText, useCall } from "../api";
import { Facts, type Fact } from "../components/Facts";
import { TextField } from "../components/Fields";
import {
  bytesText,
  counted,
  durationText,
  matchesPattern,
  momentText,
  numberText,
} from "../format";
import type { SpanDetails } from "../gen/fabscope/v1/timeline_pb";
import type { Span, TimeUnit } from "../gen/fabscope/v1/trace_pb";
import { setParams, useIdParam, useParams } from "../url";
import { stretchOfSpan } from "./scene";
import type { Trace } from "./trace";
import type { Stretch, Viewport } from "./viewport";

export function ZoomControls({
  viewport,
  unit,
  active,
}: {
  viewport: Viewport;
  unit: TimeUnit;
  active?: Stretch;
}): JSX.Element {
  const length = useSyncExternalStore(viewport.subscribe, () =>
    durationText(viewport.length, unit),
  );
  return (
    <>
      <button className="outline secondary" aria-label="Zoom in" onClick={() => viewport.zoom(0.5)}>
        +
      </button>
      <button className="outline secondary" aria-label="Zoom out" onClick={() => viewport.zoom(2)}>
        −
      </button>
      <button className="outline secondary" onClick={() => viewport.show(viewport.whole)}>
        Whole run
      </button>
      {active && (
        <button
          className="outline secondary"
          title="From the first transfer or kernel run to the last"
          onClick={() => viewport.show(active)}
        >
          Active window
        </button>
      )}
      <span className="quiet steady">{length} in view</span>
    </>
  );
}

export function FilterFields({
  prefix = "",
  of = "",
}: {
  prefix?: string;
  of?: string;
}): JSX.Element {
  return (
    <>
      <TextField param={`${prefix}tracks`} label={`Filter ${of}tracks`} />
      <TextField param={`${prefix}names`} label={`Filter ${of}spans`} />
    </>
  );
}

/** The span of the parameter `param`. A new one is brought into view, but a link keeps its own view. */
export function useSelectedSpan(
  run: string,
  param: string,
  viewport: Viewport,
  offset = 0,
): UseQueryResult<SpanDetails> {
  const id = useIdParam(param);
  const query = useCall(api.getSpan, id === undefined ? null : { run, id });
  const hasView = useParams().has("from");
  const revealed = useRef(hasView ? id : undefined);
  const span = query.data?.span;
  useEffect(() => {
    if (!span || revealed.current === span.id) return;
    revealed.current = span.id;
    const { start, end } = stretchOfSpan(span);
    viewport.reveal({ start: start - offset, end: end - offset });
  }, [span, viewport, offset]);
  return query;
}

/** Its parameters start with `prefix`. */
export function SpanSearch({
  trace,
  prefix = "",
  of = "",
  onFind,
}: {
  trace: Trace;
  prefix?: string;
  of?: string;
  onFind: (id: bigint) => void;
}): JSX.Element {
  const search = useMutation({
    mutationFn: async (direction: "afterSpan" | "beforeSpan") => {
      // The field has only just written its parameter.
      const params = new URLSearchParams(location.search);
      const pattern = (name: string) => params.getAll(prefix + name).slice(0, 1);
      const request = {
        run: trace.run,
        window: { clock: trace.clock },
        filter: { names: pattern("search"), tracks: pattern("tracks") },
        pageSize: 1,
      };
      const current = /^\d+$/.exec(params.get(`${prefix}span`) ?? "")?.[0];
      const beside = current
        ? await api.listSpans({ ...request, position: { case: direction, value: BigInt(current) } })
        : undefined;
      const starts = !beside || (beside.spans.length === 0 && direction === "afterSpan");
      const [found] = (starts ? await api.listSpans(request) : beside).spans;
      if (!found) throw new Error(starts ? "No span matches." : "There is none before.");
      if (!matchesPattern(found.name, pattern("names")[0] ?? ""))
        setParams({ [`${prefix}names`]: null });
      onFind(found.id);
    },
  });
  return (
    <form
      className="toolbar"
      onSubmit={(event) => {
        event.preventDefault();
        search.mutate("afterSpan");
      }}
    >
      <TextField param={`${prefix}search`} label={`Search ${of || "spans"}`.trim()} />
      <button
        type="button"
        className="outline secondary"
        onClick={() => search.mutate("beforeSpan")}
      >
        Previous
      </button>
      <button className="outline secondary">Next</button>
      {search.isError && <span role="status">{errorText(search.error)}</span>}
    </form>
  );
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
