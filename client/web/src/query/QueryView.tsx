import { ConnectError } from "@connectrpc/connect";
import { useMemo, useState, type JSX } from "react";
import { Link } from "wouter";
import { api, errorText, useCall } from "../api";
import { CopyButton } from "../components/CopyButton";
import { DataTable } from "../components/DataTable";
import { gridOf, type Row } from "../components/grid";
import { Loaded, Notice } from "../components/States";
import type { Run } from "../gen/fabscope/v1/run_pb";
import type { Table } from "../gen/fabscope/v1/table_pb";
import { linkTo, pushParams, useParam } from "../url";
import { EXAMPLES } from "./examples";

// `id` is a span's unless the query reads nothing but other tables.
const holdsSpans = (column: string, sql: string) =>
  /^(span_id|waits_for_id)(_\d+)?$/.test(column) ||
  (/^id(_\d+)?$/.test(column) &&
    /\b(spans|transfers|enqueues|counters)\b/i.test(sql) &&
    !/\btracks\b/i.test(sql));

function Answer({ run, sql, table }: { run: string; sql: string; table: Table }) {
  const grid = useMemo(() => ({ ...gridOf(table), title: "Answer" }), [table]);
  const cell = (row: Row, column: string) => {
    const span = row[column];
    if (typeof span !== "number" || !holdsSpans(column, sql)) return undefined;
    const clock = typeof row.clock === "string" ? row.clock : undefined;
    return <Link href={linkTo(run, "timeline", { span, clock })}>{span}</Link>;
  };
  return <DataTable grid={grid} cell={cell} firstRows={100} />;
}

function Editor({ sql }: { sql: string }) {
  const [draft, setDraft] = useState(sql);
  const ask = () => pushParams({ sql: draft, "query.sort": null, "query.find": null });
  return (
    <>
      <textarea
        aria-label="SQL"
        className="code"
        rows={Math.max(4, draft.split("\n").length)}
        spellCheck={false}
        placeholder="SELECT name, count(*) FROM spans GROUP BY name"
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && ask()}
      />
      <div className="toolbar">
        <button title="Ctrl+Enter" disabled={!draft.trim()} onClick={ask}>
          Run
        </button>
        {sql && (
          <span className="quiet">
            A link to this query: <CopyButton text={location.href} />
          </span>
        )}
      </div>
    </>
  );
}

export function QueryView({ run }: { run: Run }): JSX.Element {
  const [sql] = useParam("sql");
  const query = useCall(api.queryRun, sql ? { run: run.name, sql } : null);
  const isMistake = query.isError && ConnectError.from(query.error).rawMessage.includes("\n");
  return (
    <>
      <nav aria-label="Examples" className="toolbar examples">
        <span className="quiet">Examples:</span>
        {EXAMPLES.map(([title, text]) => (
          <Link key={title} className="badge" href={linkTo(run.name, "query", { sql: text })}>
            {title}
          </Link>
        ))}
      </nav>
      <Editor key={sql} sql={sql} />
      {isMistake && (
        <Notice tone="bad">
          <div className="code">{errorText(query.error)}</div>
        </Notice>
      )}
      {sql && !isMistake && (
        <Loaded query={query} what="the answer">
          {({ table }) => table && <Answer run={run.name} sql={sql} table={table} />}
        </Loaded>
      )}
      <p className="quiet">
        The tables are <code>spans</code>, <code>transfers</code>, <code>enqueues</code>,{" "}
        <code>counters</code>, <code>tracks</code>, <code>dependencies</code>, <code>metrics</code>{" "}
        and the summary's. For the columns of one, ask{" "}
        <code>SELECT name FROM pragma_table_xinfo('spans')</code>.
      </p>
    </>
  );
}
