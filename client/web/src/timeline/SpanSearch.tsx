import { useMutation } from "@tanstack/react-query";
import type { JSX } from "react";
import { api, errorText } from "../api";
import { TextField } from "../components/Fields";
import { matchesPattern } from "../format";
import { setParams } from "../url";
import type { Trace } from "./trace";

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
