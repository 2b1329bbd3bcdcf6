import { useMutation } from "@tanstack/react-query";
import type { JSX } from "react";
import { api, errorText } from "../api";
import { TextField } from "../components/Fields";
import { matchesPattern } from "../format";
import type { Span } from "../gen/fabscope/v1/trace_pb";
import { setParams } from "../url";
import { mapped, SAME_AXIS, type Axis } from "./axis";
import { stretchOfSpan } from "./scene";
import type { Trace } from "./trace";
import type { Stretch, Viewport } from "./viewport";

type Direction = "afterSpan" | "beforeSpan";

interface Props {
  trace: Trace;
  viewport: Viewport;
  axis?: Axis;
  /** Its parameters start with this. */
  prefix?: string;
  of?: string;
  onFind: (id: bigint) => void;
}

/** Where no span follows a moment to go back from, halves the time before it. */
async function lastBefore(
  moment: number,
  firstFrom: (start?: bigint) => Promise<Span | undefined>,
): Promise<Span | undefined> {
  let last = await firstFrom();
  if (!last) return undefined;
  let [reached, beyond] = [last.start, BigInt(Math.ceil(moment))];
  while (beyond - reached > 1n) {
    const middle = (reached + beyond) / 2n;
    const later = await firstFrom(middle);
    if (later) [last, reached] = [later, later.start > middle ? later.start : middle];
    else beyond = middle;
  }
  return last;
}

/** Goes on from the selected span if that is in view, and else from the view's start. */
async function findSpan(
  { run, clock }: Trace,
  view: Stretch,
  values: (name: string) => string[],
  direction: Direction,
): Promise<Span> {
  const filter = { names: values("search"), tracks: values("tracks") };
  const first = async (start?: bigint, position?: { case: Direction; value: bigint }) =>
    (await api.listSpans({ run, window: { clock, start }, filter, position, pageSize: 1 }))
      .spans[0];
  const beside = ({ id }: Span) => first(undefined, { case: direction, value: id });
  const id = /^\d+$/.exec(values("span")[0] ?? "")?.[0];
  const selected = id ? (await api.getSpan({ run, clock, id: BigInt(id) })).span : undefined;
  const isInView = (span: Span) =>
    stretchOfSpan(span).end >= view.start && stretchOfSpan(span).start <= view.end;
  const fromView = () => first(BigInt(Math.floor(view.start)));
  const from = selected && isInView(selected) ? selected : undefined;
  if (direction === "beforeSpan") {
    const anchor = from ?? (await fromView());
    const found = await (anchor ? beside(anchor) : lastBefore(view.start, first));
    if (!found) throw new Error("There is none before.");
    return found;
  }
  const found = (await (from ? beside(from) : fromView())) ?? (await first());
  if (!found) throw new Error("No span matches.");
  return found;
}

export function SpanSearch(props: Props): JSX.Element {
  const { trace, viewport, axis = SAME_AXIS, prefix = "", of = "", onFind } = props;
  const search = useMutation({
    // One after another, so that each Enter counts.
    scope: { id: `${prefix}search` },
    mutationFn: async (direction: Direction) => {
      // The field, or the search before, has only just written its parameter.
      const params = new URLSearchParams(location.search);
      const values = (name: string) => params.getAll(prefix + name).slice(0, 1);
      const found = await findSpan(trace, mapped(viewport, axis.toOwn), values, direction);
      if (!matchesPattern(found.name, values("names")[0] ?? ""))
        setParams({ [`${prefix}names`]: null });
      viewport.reveal(mapped(stretchOfSpan(found), axis.toShared));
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
      <TextField
        param={`${prefix}search`}
        label={`Search ${of || "spans"}`.trim()}
        placeholder="Search spans"
      />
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
