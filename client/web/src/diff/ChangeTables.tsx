import { useMutation } from "@tanstack/react-query";
import { useMemo, type JSX } from "react";
import { api } from "../api";
import type { Grid, Row } from "../components/grid";
import { Failure } from "../components/States";
import { Tables } from "../components/Tables";
import type { Diff, SpanPair } from "../gen/fabscope/v1/diff_pb";
import { TrackRole } from "../gen/fabscope/v1/trace_pb";
import { openTrace } from "../timeline/trace";
import { setParams } from "../url";

const isTableOfNames = ({ id }: { id: string }) => id === "names" || id === "names_cycles";

export function selectPair({ base, candidate }: SpanPair) {
  setParams({ "base.span": candidate ? null : base?.id, "candidate.span": candidate?.id });
  document.querySelector('[aria-label="Timelines"]')?.scrollIntoView({ block: "start" });
}

export function ChangeTables({ diff }: { diff: Diff }): JSX.Element {
  // The table that leads into the timelines stands right below them.
  const tables = useMemo(
    () => diff.tables.toSorted((a, b) => Number(isTableOfNames(b)) - Number(isTableOfNames(a))),
    [diff],
  );
  const kindOf = (row: Row) => diff.spanKinds.find(({ kind }) => kind === row.kind);
  const jump = useMutation({
    mutationFn: async (row: Row) => {
      const { name } = row;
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
        (kindOf(row)?.role === TrackRole.CU_EXECUTION) ===
        Boolean(tracks.find(({ id }) => id === pair.candidate?.track)?.computeUnit);
      const size = (pair: SpanPair) =>
        Math.abs(Number((pair.candidate?.duration ?? 0n) - (pair.base?.duration ?? 0n)));
      const [greatest] = (named.length > 0 ? named : pairs).sort(
        (a, b) => Number(isOfKind(b)) - Number(isOfKind(a)) || size(b) - size(a),
      );
      if (!greatest)
        throw new Error(`No span is named ${name}. Search a timeline for a part of the name.`);
      selectPair(greatest);
    },
  });
  const cell = (grid: Grid) => (row: Row, column: string) => {
    if (isTableOfNames(grid) && column === "name" && !kindOf(row)?.namedAfterTrack) {
      return (
        <button className="link" title="Go to its greatest change" onClick={() => jump.mutate(row)}>
          {row.name}
        </button>
      );
    }
    if (!grid.columns.find(({ id }) => id === column)?.isVerdict) return undefined;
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
