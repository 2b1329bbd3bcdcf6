import { useMutation } from "@tanstack/react-query";
import { useMemo, type JSX } from "react";
import { api } from "../api";
import type { Grid, Row } from "../components/grid";
import { Failure } from "../components/States";
import { Tables } from "../components/Tables";
import type { Diff } from "../gen/fabscope/v1/diff_pb";
import type { Comparison } from "./comparison";
import { showPair } from "./usePair";

const isTableOfNames = ({ id }: { id: string }) => id === "names" || id === "names_cycles";

export function ChangeTables({
  diff,
  comparison,
}: {
  diff: Diff;
  comparison: Comparison;
}): JSX.Element {
  // The table that leads into the timelines stands right below them.
  const tables = useMemo(
    () => diff.tables.toSorted((a, b) => Number(isTableOfNames(b)) - Number(isTableOfNames(a))),
    [diff],
  );
  const jump = useMutation({
    mutationFn: async ({ name, kind }: Row) => {
      const row = { name: String(name), kind: String(kind) };
      const { pairs } = await api.listSpanPairs({
        comparison,
        scope: { case: "greatestOf", value: row },
      });
      if (!pairs[0]) throw new Error(`No span is named ${name}.`);
      showPair(pairs[0]);
    },
  });
  const cell = (grid: Grid) => (row: Row, column: string) => {
    if (isTableOfNames(grid) && column === "name") {
      return (
        <button className="link" title="Go to its greatest change" onClick={() => jump.mutate(row)}>
          {row.name}
        </button>
      );
    }
    if (isTableOfNames(grid) && column.endsWith("_count") && row[column] === undefined)
      return <span className="quiet">not traced</span>;
    if (!grid.columns.find(({ id }) => id === column)?.isVerdict) return undefined;
    return row[column] === "changed" ? (
      <span className="badge warning">changed</span>
    ) : (
      <span className="quiet" title={String(row[column] ?? "")}>
        {row[column] && "≈"}
      </span>
    );
  };
  return (
    <div className="compact">
      {jump.isError && <Failure error={jump.error} />}
      <p className="quiet">In these tables, ≈ is within noise.</p>
      <Tables tables={tables} cell={cell} />
    </div>
  );
}
