import { Code, ConnectError } from "@connectrpc/connect";
import type { JSX } from "react";
import { listTests, useCall } from "../api";
import { Page, viewAt, type View } from "../components/Page";
import { Loaded } from "../components/States";
import { ChangesView } from "../history/ChangesView";
import { HistoryView } from "../history/HistoryView";
import { SettingsView } from "../settings/SettingsView";
import { StatusView } from "../status/StatusView";
import { UploadBox } from "../upload/UploadBox";
import { lastPart, useParams } from "../url";
import { FirstSteps } from "./FirstSteps";
import { RunList } from "./RunList";
import type { ProjectProps } from "./TestField";

const VIEWS: View<ProjectProps>[] = [
  ["status", "Status", StatusView],
  ["runs", "Runs", RunList],
  ["history", "History", HistoryView],
  ["changes", "Changes", ChangesView],
  ["settings", "Settings", SettingsView],
];

// With any of these, the project's own address shows its runs.
const PARAMS_OF_RUNS = ["test", "filter", "pick", "page"];

export function ProjectPage({ project, view }: { project: string; view: string }): JSX.Element {
  const query = useCall(listTests, { parent: project });
  const isEmpty = query.isError
    ? ConnectError.from(query.error).code === Code.NotFound
    : query.data?.[0].tests.length === 0;
  const params = useParams();
  const current = view || (PARAMS_OF_RUNS.some((name) => params.has(name)) ? "runs" : "status");
  const Shown = viewAt(VIEWS, current);
  return (
    <Page title={lastPart(project)} tabs={{ of: project, current, views: VIEWS, kept: ["test"] }}>
      {isEmpty && (query.isError || current !== "settings") ? (
        <>
          <FirstSteps project={lastPart(project)} />
          <UploadBox />
        </>
      ) : current === "status" ? (
        <StatusView project={project} />
      ) : (
        <Loaded query={query} what="the tests">
          {(pages) => {
            const newestFirst = pages
              .flatMap((page) => page.tests)
              .sort((a, b) => Number(b.lastOrder - a.lastOrder));
            return (
              <Shown
                project={project}
                tests={[...new Set(newestFirst.map(({ cohort }) => cohort?.test ?? ""))]}
              />
            );
          }}
        </Loaded>
      )}
    </Page>
  );
}
