import type { JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { Pager, TextField } from "../components/Fields";
import { Loaded, Notice } from "../components/States";
import { olderFirst } from "../diff/comparison";
import { allOf, term } from "../filter";
import { dateText, shortCommit } from "../format";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { RunBadges } from "../run/RunBadges";
import { diffLink, lastPart, linkTo, pushParams, setParams, useParams } from "../url";
import { UploadBox } from "../upload/UploadBox";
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
          pushParams({ filter: allOf(filter, term(field, value)), page: null })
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

// The picked runs may be on other pages of the list.
function ComparePicked({ project, picked }: { project: string; picked: string[] }) {
  const requestOf = (id?: string) => (id ? { name: `${project}/runs/${id}` } : null);
  const first = useCall(api.getRun, requestOf(picked[0])).data;
  const second = useCall(api.getRun, requestOf(picked[1])).data;
  if (!first || !second)
    return (
      <span className="quiet">
        Pick {picked.length === 1 ? "1 more run" : "2 runs"} to compare.
      </span>
    );
  const [base, candidate] = olderFirst(first, second);
  return (
    <Link role="button" href={diffLink(base.name, candidate.name)}>
      Compare {lastPart(base.name)} with {lastPart(candidate.name)}
    </Link>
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
  return (
    <>
      <UploadBox />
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
        <ComparePicked project={project} picked={picked} />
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
