import type { JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { Pager, TextField } from "../components/Fields";
import { Loaded, Notice } from "../components/States";
import { allOf, term } from "../filter";
import { counted, dateText, shortCommit } from "../format";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { RunBadges } from "../run/RunBadges";
import { diffLink, lastPart, linkTo, setParams, useParams } from "../url";
import { DropZone } from "./DropZone";
import { TestField, type ProjectProps } from "./TestField";

function RunRow({ run, picked, filter }: { run: Run; picked: string[]; filter: string }) {
  const id = lastPart(run.name);
  const narrow = (field: string, value: string, text = value, className = "link") =>
    value && (
      <button
        key={field}
        className={className}
        title={`Only runs with this ${field}`}
        onClick={() =>
          filter.includes(term(field, value)) ||
          setParams({ filter: allOf(filter, term(field, value)), page: null })
        }
      >
        {text}
      </button>
    );
  const others = picked.filter((other) => other !== id);
  return (
    <tr>
      <td>
        <input
          type="checkbox"
          aria-label={`Pick ${id}`}
          checked={picked.includes(id)}
          onChange={(event) =>
            setParams({ pick: event.target.checked ? [...others.slice(-1), id] : others })
          }
        />
      </td>
      <td className="number">{String(run.order)}</td>
      <td>
        <Link href={linkTo(run.name)}>{id}</Link>
      </td>
      <td>
        <RunBadges run={run} />
      </td>
      <td>{run.test}</td>
      <td>{narrow("commit", run.commit, shortCommit(run.commit))}</td>
      <td>{narrow("branch", run.branch)}</td>
      <td className="clipped" title={run.platform}>
        {run.platform}
      </td>
      <td className="long">
        {Object.entries(run.labels)
          .sort()
          .map(([key, value]) =>
            narrow(
              /^\w+$/.test(key) ? `labels.${key}` : `labels.${JSON.stringify(key)}`,
              value,
              `${key}=${value}`,
              "badge",
            ),
          )}
      </td>
      <td>{dateText(run.createTime)}</td>
    </tr>
  );
}

export function RunList({ project, tests }: ProjectProps): JSX.Element {
  const params = useParams();
  const [test, filter] = [params.get("test") ?? "", params.get("filter") ?? ""];
  const [tokens, picked] = [params.getAll("page"), params.getAll("pick")];
  const query = useCall(
    api.listRuns,
    {
      parent: project,
      filter: allOf(test && term("test", test), filter),
      pageSize: 50,
      pageToken: tokens.at(-1),
    },
    { keep: true },
  );
  // The older is the base. One that is not on this page keeps the place where it was picked.
  const orderOf = (id: string) =>
    Number(query.data?.runs.find((run) => lastPart(run.name) === id)?.order);
  const [base, candidate] = [...picked]
    .sort((a, b) => orderOf(a) - orderOf(b) || 0)
    .map((id) => `${project}/runs/${id}`);
  return (
    <>
      <DropZone project={project} test={test} />
      <div className="toolbar">
        <TestField tests={tests} />
        <TextField
          param="filter"
          label="Filter"
          placeholder="Filter, such as: branch = main AND labels.board = u50"
          clears={["page"]}
          wide
          onEnter
        />
        {base && candidate ? (
          <Link role="button" href={diffLink(base, candidate)}>
            Compare {lastPart(base)} with {lastPart(candidate)}
          </Link>
        ) : (
          <span className="quiet">
            Pick {counted(2 - picked.length, base ? "more run" : "run")} to compare.
          </span>
        )}
      </div>
      <Loaded query={query} what="the runs">
        {({ runs, nextPageToken }) =>
          runs.length === 0 ? (
            <Notice>No run matches the filter.</Notice>
          ) : (
            <>
              <div className="overflow-auto">
                <table aria-label="Runs" className="full">
                  <thead>
                    <tr>
                      {[
                        "Pick",
                        "Order",
                        "Run",
                        "Status",
                        "Test",
                        "Commit",
                        "Branch",
                        "Platform",
                        "Labels",
                        "Uploaded",
                      ].map((title) => (
                        <th
                          key={title}
                          scope="col"
                          className={title === "Order" ? "number" : undefined}
                        >
                          {title}
                        </th>
                      ))}
                    </tr>
                  </thead>
                  <tbody>
                    {runs.map((run) => (
                      <RunRow key={run.name} run={run} picked={picked} filter={filter} />
                    ))}
                  </tbody>
                </table>
              </div>
              <Pager param="page" tokens={tokens} next={nextPageToken} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
