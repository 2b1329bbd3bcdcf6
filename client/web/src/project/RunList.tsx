import { useEffect, type JSX } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api, useCall } from "../api";
import { Pager, TextField } from "../components/Fields";
import { MetricPicker } from "../components/MetricPicker";
import { Loaded, Notice } from "../components/States";
import { olderFirst } from "../diff/comparison";
import { allOf, term } from "../filter";
import { dateText, shortCommit } from "../format";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { metricText } from "../metricNames";
import { RunBadges } from "../run/RunBadges";
import { LABEL } from "../table/columns";
import { RunTableView } from "../table/RunTableView";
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

function ColumnPicker({ project, test }: { project: string; test: string }) {
  const series =
    useCall(api.listSeries, { parent: project, test, pageSize: 1000 }).data?.series ?? [];
  const runs =
    useCall(api.listRuns, { parent: project, filter: test && term("test", test) }).data?.runs ?? [];
  const labels = runs.flatMap((run) => Object.keys(run.labels).map((key) => LABEL + key));
  const prominentFirst = series.toSorted((a, b) => b.prominence - a.prominence);
  return (
    <MetricPicker
      param="column"
      label="Add a column"
      known={[...labels, ...prominentFirst.map(metricText)]}
    />
  );
}

function PagedRuns({ project, wholeFilter }: { project: string; wholeFilter: string }) {
  const params = useParams();
  const [tokens, picked, filter] = [
    params.getAll("page"),
    params.getAll("pick"),
    params.get("filter") ?? "",
  ];
  const query = useCall(
    api.listRuns,
    { parent: project, filter: wholeFilter, pageSize: 50, pageToken: tokens.at(-1) },
    { keep: true },
  );
  return (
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
  );
}

export function RunList({ project, tests }: ProjectProps): JSX.Element {
  const params = useParams();
  const [test, columns] = [params.get("test") ?? "", params.getAll("column")];
  const filter = allOf(test && term("test", test), params.get("filter") ?? "");
  // Clearing the last parameter at the project's own address would lead to its status.
  useEffect(
    () => navigate(linkTo(project, "runs") + location.search, { replace: true }),
    [project],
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
        <ColumnPicker project={project} test={test} />
        {columns.length === 0 && <ComparePicked project={project} picked={params.getAll("pick")} />}
      </div>
      {columns.length > 0 ? (
        <RunTableView project={project} filter={filter} columns={columns} />
      ) : (
        <PagedRuns project={project} wholeFilter={filter} />
      )}
    </>
  );
}
