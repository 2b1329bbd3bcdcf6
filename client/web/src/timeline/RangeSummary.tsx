import { useMemo, type JSX } from "react";
import { api, useCall } from "../api";
import { Loaded, Notice } from "../components/States";
import { Tables } from "../components/Tables";
import { durationText, momentText } from "../format";
import type { Table } from "../gen/fabscope/v1/table_pb";
import { setParams, useParams } from "../url";
import type { Trace } from "./trace";
import { windowOf, type Stretch, type Viewport } from "./viewport";

// A span that runs past the range's edge counts only in part in these, and whole in the others.
const CUT_COLUMNS = new Set(["total_ms", "busy_ms", "total_cycles"]);

const withScopes = (table: Table): Table => ({
  ...table,
  columns: table.columns.map((column) =>
    CUT_COLUMNS.has(column.id) ? { ...column, title: `${column.title} inside the range` } : column,
  ),
});

export function RangeSummary({
  trace,
  range,
  viewport,
}: {
  trace: Trace;
  range: Stretch;
  viewport: Viewport;
}): JSX.Element {
  const params = useParams();
  const filter = { tracks: params.getAll("tracks"), names: params.getAll("names") };
  const request = { run: trace.run, window: windowOf(range, trace.clock), filter };
  // Percentiles need every span of the range, so they follow the other figures. A name filter needs
  // those spans anyway.
  const inTwoSteps = filter.names.length === 0;
  const quick = useCall(api.getSummary, inTwoSteps ? { ...request, omitPercentiles: true } : null);
  const whole = useCall(api.getSummary, !inTwoSteps || quick.isSuccess ? request : null);
  const query = !inTwoSteps || whole.isSuccess ? whole : quick;
  const tables = useMemo(
    () => query.data?.tables.filter(({ rows }) => rows.length > 0).map(withScopes) ?? [],
    [query.data],
  );
  return (
    <section aria-label="Selected range">
      <div className="toolbar">
        <h2>
          {durationText(range.end - range.start, trace.unit)} from{" "}
          {momentText(range.start, trace.unit)}
        </h2>
        <button className="outline secondary" onClick={() => viewport.show(range)}>
          Zoom to it
        </button>
        <button className="outline secondary" onClick={() => setParams({ range: null })}>
          Clear
        </button>
      </div>
      <Loaded query={query} what="the range's summary">
        {() =>
          tables.length > 0 ? (
            <>
              <p className="quiet">
                Counts, least, mean and greatest times are of whole spans, even those that reach
                past the range.
                {whole.isLoading && " Percentiles follow."}
                {whole.isError && ` There are no percentiles: ${whole.error.message}`}
              </p>
              <Tables tables={tables} />
            </>
          ) : (
            <Notice>
              No span in this range
              {filter.tracks.length + filter.names.length > 0 && " matches the filters"}.
            </Notice>
          )
        }
      </Loaded>
    </section>
  );
}
