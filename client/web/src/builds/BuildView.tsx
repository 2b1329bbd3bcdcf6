import { useMemo, type JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { gridOf, type Grid, type Row } from "../components/grid";
import { Loaded, Notice, Notices, Prose, type Tone } from "../components/States";
import { BuildTone, type BuildReport } from "../gen/fabscope/v1/build_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { linkTo } from "../url";
import { Treemap } from "./Treemap";

const TONES: Record<BuildTone, Tone> = {
  [BuildTone.UNSPECIFIED]: "plain",
  [BuildTone.GOOD]: "good",
  [BuildTone.DOUBTFUL]: "warning",
  [BuildTone.BAD]: "bad",
};

const TREEMAP_TABLES = ["kernel_area", "instances"];

const indented = (row: Row, column: string) =>
  column === "name" ? (
    <span style={{ paddingLeft: `${Number(row.depth)}em` }}>{row.name}</span>
  ) : undefined;

/** A tree shows each row's depth as its indent, and keeps its order. */
function BuildTable({ grid }: { grid: Grid }) {
  const shown = useMemo(
    () => ({ ...grid, columns: grid.columns.filter(({ id }) => id !== "depth") }),
    [grid],
  );
  const isTree = shown.columns.length < grid.columns.length;
  return (
    <>
      <DataTable
        grid={shown}
        unsorted={isTree}
        cell={isTree ? indented : undefined}
        firstRows={grid.id === "paths" ? 5 : undefined}
      />
      {TREEMAP_TABLES.includes(grid.id) && <Treemap grid={grid} />}
    </>
  );
}

function Report({ report }: { report: BuildReport }) {
  const grids = useMemo(() => report.tables.map((table) => gridOf(table)), [report]);
  return (
    <>
      <section aria-label="Verdict">
        {report.verdicts.map(({ tone, text }, i) => (
          <Notice key={i} tone={TONES[tone]}>
            <Prose text={text} />
          </Notice>
        ))}
        <Notices tone="warning" texts={report.warnings} />
      </section>
      {grids.map((grid) => (
        <BuildTable key={grid.id} grid={grid} />
      ))}
    </>
  );
}

export function BuildView({ run }: { run: Run }): JSX.Element {
  return (
    <Loaded query={useCall(api.getBuildReport, { run: run.name })} what="the build">
      {(report) => <Report report={report} />}
    </Loaded>
  );
}

/** The first verdict, for a run's overview. */
export function BuildHeadline({ run }: { run: Run }): JSX.Element | null {
  const verdict = useCall(api.getBuildReport, { run: run.name }).data?.verdicts[0];
  if (!verdict) return null;
  return (
    <Notice tone={TONES[verdict.tone]}>
      <Prose text={verdict.text} /> <Link href={linkTo(run.name, "build")}>See the build</Link>
    </Notice>
  );
}
