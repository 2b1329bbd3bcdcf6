import type { JSX } from "react";
import { Link } from "wouter";
import { api, downloadLink, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { Facts } from "../components/Facts";
import { SelectField } from "../components/Fields";
import { columnsOf } from "../components/grid";
import { Loaded } from "../components/States";
import { Tables } from "../components/Tables";
import { OuterLink } from "../components/OuterLink";
import { dateText, shortCommit, wordOf } from "../format";
import { Severity } from "../gen/fabscope/v1/diagnostic_pb";
import { Target } from "../gen/fabscope/v1/environment_pb";
import { FileUse } from "../gen/fabscope/v1/file_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { Source } from "../gen/fabscope/v1/table_pb";
import { linkTo, projectOf, useParam } from "../url";
import { PhaseChart } from "./PhaseChart";
import { RunActions } from "./RunActions";
import { RunBadges } from "./RunBadges";
import { Verdict } from "./Verdict";

const PHASE_TABLES = ["wall_time", "active_window"];
const SOURCES = new Map([
  ["reported", Source.REPORTED],
  ["trace", Source.TRACE],
]);

function RunFacts({ run }: { run: Run }) {
  const { application, toolVersion, xrtVersion } = run.environment ?? {};
  return (
    <Facts
      facts={[
        ["Status", <RunBadges run={run} />],
        [
          "Test",
          <Link href={linkTo(projectOf(run.name), "history", { test: run.test })}>{run.test}</Link>,
        ],
        [
          "Commit",
          run.commit && <OuterLink href={run.commitUrl}>{shortCommit(run.commit)}</OuterLink>,
        ],
        ["Subject", run.git?.subject],
        ["Branch", run.branch],
        ["Job", run.jobUrl && <OuterLink href={run.jobUrl}>open</OuterLink>],
        [
          "Labels",
          Object.entries(run.labels)
            .map(([key, value]) => `${key}=${value}`)
            .sort()
            .join(" "),
        ],
        ["Platform", run.platform],
        ["Target", wordOf(Target, run.target)],
        ["Application", application],
        ["Tools", toolVersion],
        ["XRT", xrtVersion],
        ["Uploaded", dateText(run.createTime)],
        ["Note", run.note],
      ]}
    />
  );
}

function FilesAndDiagnostics({ run }: { run: Run }) {
  const files = {
    id: "files",
    title: "Files",
    columns: [
      { id: "path", title: "Path" },
      { id: "size", title: "Size", unit: "KB" },
      { id: "format", title: "Format" },
      { id: "use", title: "Use" },
    ],
    rows: run.files.map(({ path, sizeBytes, format, use }) => ({
      path,
      size: Number(sizeBytes) / 1000,
      format,
      use: wordOf(FileUse, use),
    })),
  };
  const diagnostics = {
    id: "diagnostics",
    title: "Diagnostics",
    columns: columnsOf("Severity", "Count", "Place", "Message"),
    rows: run.diagnostics.map(({ severity, count, file, line, message }) => ({
      severity: wordOf(Severity, severity),
      count: Number(count),
      place: file + (line ? `:${line}` : ""),
      message,
    })),
    emptyReason: "The import had nothing to report.",
  };
  return (
    <div className="charts">
      <DataTable
        grid={files}
        firstRows={8}
        cell={({ path }, column) =>
          column === "path" && !run.pruned ? (
            <a href={downloadLink("RunService/DownloadFile", { run: run.name, path })}>{path}</a>
          ) : undefined
        }
      />
      <DataTable grid={diagnostics} firstRows={5} />
    </div>
  );
}

function OwnMetrics({ run }: { run: Run }) {
  const { data } = useCall(api.listMetrics, { run: run.name, source: Source.USER, pageSize: 1000 });
  if (!data?.metrics.length) return null;
  const columns = columnsOf("Name", "Subject", "Value");
  const rows = data.metrics.map(({ name, subject, value }) => ({ name, subject, value }));
  const notes = data.nextPageToken
    ? ["These are the first 1,000; `fabscope metrics` lists all."]
    : [];
  return (
    <DataTable grid={{ id: "metrics", title: "Metrics given at upload", columns, rows, notes }} />
  );
}

export function Overview({ run }: { run: Run }): JSX.Element {
  const [source] = useParam("source");
  const best = useCall(api.getSummary, { run: run.name });
  const chosen = useCall(api.getSummary, { run: run.name, source: SOURCES.get(source) });
  return (
    <>
      <Verdict run={run} />
      <RunFacts run={run} />
      <RunActions run={run} />
      <div className="charts">
        {best.data?.tables.map(
          (table) =>
            PHASE_TABLES.includes(table.id) &&
            table.rows.length > 0 && <PhaseChart key={table.id} table={table} />,
        )}
      </div>
      {run.files.length > 0 && <FilesAndDiagnostics run={run} />}
      <OwnMetrics run={run} />
      {run.files.length > 0 && (
        <>
          <div className="toolbar">
            <SelectField
              param="source"
              label="Summary tables"
              value={source}
              options={[
                ["", "The best of both sources"],
                ["reported", "As the vendor's tools reported them"],
                ["trace", "Computed from the trace"],
              ]}
            />
          </div>
          <Loaded query={chosen} what="the summary">
            {({ tables }) => (
              <Tables
                tables={tables.toSorted(
                  (a, b) =>
                    Number(PHASE_TABLES.includes(a.id)) - Number(PHASE_TABLES.includes(b.id)),
                )}
              />
            )}
          </Loaded>
        </>
      )}
    </>
  );
}
