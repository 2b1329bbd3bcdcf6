import type { JSX } from "react";
import { Bar, BarChart, LabelList, ResponsiveContainer, XAxis, YAxis } from "recharts";
import { Link } from "wouter";
import { api, downloadLink, useCall } from "../api";
import { DataTable, Tables } from "../components/DataTable";
import { Facts } from "../components/Facts";
import { SelectField } from "../components/Fields";
import { gridOf } from "../components/grid";
import { Loaded, Notice, Prose } from "../components/States";
import { counted, dateText, durationText, percentText, shortCommit, wordOf } from "../format";
import { Severity } from "../gen/fabscope/v1/diagnostic_pb";
import { Target } from "../gen/fabscope/v1/environment_pb";
import { FileUse } from "../gen/fabscope/v1/file_pb";
import { RunStatus, type Run } from "../gen/fabscope/v1/run_pb";
import { Source, type Table } from "../gen/fabscope/v1/table_pb";
import { COLORS } from "../theme";
import { linkTo, useParam } from "../url";
import { adviceOf, gainText, tallyText } from "./GuidanceView";
import { RunBadges } from "./RunBadges";

const PHASE_TABLES = ["wall_time", "active_window"];
const SOURCES = new Map([
  ["reported", Source.REPORTED],
  ["trace", Source.TRACE],
]);

function Verdict({ run }: { run: Run }) {
  const guidance = useCall(api.getGuidance, { run: run.name });
  const hang = run.diagnostics.find(({ code }) => code === "hang");
  const problems = run.diagnostics.filter(
    (found) => found.severity !== Severity.INFO && found !== hang,
  );
  return (
    <section aria-label="Verdict">
      {hang && (
        <Notice tone="bad">
          <b>This run hangs.</b> {hang.message.replace(/ `fabscope stalls`.*/, "")}{" "}
          <Link href={linkTo(run.name, "array")}>See the blocked path</Link>
        </Notice>
      )}
      {run.status === RunStatus.FAILED && (
        <Notice tone="bad">
          <b>The program reported failure.</b>
        </Notice>
      )}
      {run.status === RunStatus.ABORTED && (
        <Notice tone="bad">
          <b>The run was aborted.</b> Its files are empty or cut off.
        </Notice>
      )}
      {problems.length > 0 && (
        <Notice tone="warning">
          <b>The capture is incomplete or doubtful.</b>
          <ul>
            {problems.slice(0, 3).map(({ file, message }, i) => (
              <li key={i}>
                {file && `${file}: `}
                <Prose text={message} />
              </li>
            ))}
            {problems.length > 3 && (
              <li>{counted(problems.length - 3, "more warning")}, under Diagnostics.</li>
            )}
          </ul>
        </Notice>
      )}
      <Loaded query={guidance} what="the guidance">
        {({ results }) => {
          const advice = adviceOf(results).filter(
            ([{ rule }]) => !["AIE_HANG", "INCOMPLETE_CAPTURE", "TRACE_BUFFER_FULL"].includes(rule),
          );
          if (advice.length === 0)
            return (
              <Notice>
                <Link href={linkTo(run.name, "guidance")}>Guidance</Link>: {tallyText(results)}.
              </Notice>
            );
          return (
            <Notice>
              <b>What to improve first</b> ·{" "}
              <Link href={linkTo(run.name, "guidance")}>all guidance</Link>
              <ol>
                {advice.slice(0, 3).map(([first]) => (
                  <li key={first.rule}>
                    {first.title}
                    {gainText(first) && ` (${gainText(first)})`}. <Prose text={first.fix} />
                  </li>
                ))}
              </ol>
            </Notice>
          );
        }}
      </Loaded>
    </section>
  );
}

function PhaseChart({ table }: { table: Table }) {
  const { rows, notes } = gridOf(table);
  const total = rows.reduce((sum, row) => sum + Number(row.time_ms), 0);
  const data = rows.map(({ phase, time_ms }) => ({
    phase,
    ms: Number(time_ms),
    text: `${durationText(1e6 * Number(time_ms))} · ${percentText((100 * Number(time_ms)) / (total || 1))}`.replaceAll(
      " ",
      "\u00a0",
    ),
  }));
  return (
    <article aria-label={table.title}>
      <h2>
        {table.title}: {durationText(1e6 * total)}
      </h2>
      <ResponsiveContainer height={150}>
        <BarChart data={data} layout="vertical" margin={{ right: 130 }}>
          <XAxis type="number" domain={[0, "dataMax"]} hide />
          <YAxis type="category" dataKey="phase" width={160} tickLine={false} interval={0} />
          <Bar dataKey="ms" fill={COLORS.sky} minPointSize={1} isAnimationActive={false}>
            <LabelList dataKey="text" position="right" />
          </Bar>
        </BarChart>
      </ResponsiveContainer>
      {notes?.map((note, i) => (
        <p key={i} className="quiet">
          {note}
        </p>
      ))}
    </article>
  );
}

function RunFacts({ run }: { run: Run }) {
  const { application, toolVersion, xrtVersion } = run.environment ?? {};
  return (
    <Facts
      facts={[
        ["Status", <RunBadges run={run} />],
        [
          "Test",
          <Link href={linkTo(run.name.split("/runs/")[0]!, "trends", { test: run.test })}>
            {run.test}
          </Link>,
        ],
        ["Commit", shortCommit(run.commit)],
        ["Branch", run.branch],
        [
          "Job",
          run.jobUrl && (
            <a href={run.jobUrl} rel="noreferrer">
              open
            </a>
          ),
        ],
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
    columns: ["Severity", "Count", "Place", "Message"].map((title) => ({
      id: title.toLowerCase(),
      title,
    })),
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
  const columns = ["Name", "Subject", "Value"].map((title) => ({ id: title.toLowerCase(), title }));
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
