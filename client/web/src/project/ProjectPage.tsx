import { Code, ConnectError } from "@connectrpc/connect";
import type { JSX } from "react";
import { listTests, useCall } from "../api";
import { Page, viewAt, type View } from "../components/Page";
import { Loaded } from "../components/States";
import { ChangesView } from "../history/ChangesView";
import { HistoryView } from "../history/HistoryView";
import { UploadBox } from "../upload/UploadBox";
import { lastPart } from "../url";
import { FirstSteps } from "./FirstSteps";
import { RunList } from "./RunList";
import type { ProjectProps } from "./TestField";

const VIEWS: View<ProjectProps>[] = [
  ["", "Runs", RunList],
  ["history", "History", HistoryView],
  ["changes", "Changes", ChangesView],
];

export function ProjectPage({ project, view }: { project: string; view: string }): JSX.Element {
  const query = useCall(listTests, { parent: project });
  const isEmpty = query.isError
    ? ConnectError.from(query.error).code === Code.NotFound
    : query.data?.[0].tests.length === 0;
  const Shown = viewAt(VIEWS, view);
  return (
    <Page
      title={lastPart(project)}
      tabs={{ of: project, current: view, views: VIEWS, kept: ["test"] }}
    >
      {isEmpty ? (
        <>
          <FirstSteps project={lastPart(project)} />
          <UploadBox />
        </>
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
