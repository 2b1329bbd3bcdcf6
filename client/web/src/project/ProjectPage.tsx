import { Code, ConnectError } from "@connectrpc/connect";
import type { JSX } from "react";
import { listTests, useCall } from "../api";
import { Page } from "../components/Page";
import { Loaded } from "../components/States";
import { ChangesView } from "../history/ChangesView";
import { HistoryView } from "../history/HistoryView";
import { lastPart } from "../url";
import { DropZone } from "./DropZone";
import { FirstSteps } from "./FirstSteps";
import { RunList } from "./RunList";

const TITLES = { "": "Runs", trends: "Trends", changes: "Changes" };

export function ProjectPage({ project, view }: { project: string; view: string }): JSX.Element {
  const query = useCall(listTests, { parent: project });
  const isEmpty = query.isError
    ? ConnectError.from(query.error).code === Code.NotFound
    : query.data?.[0].tests.length === 0;
  const View = view === "trends" ? HistoryView : view === "changes" ? ChangesView : RunList;
  return (
    <Page title={lastPart(project)} tabs={{ of: project, current: view, titles: TITLES }}>
      {isEmpty ? (
        <>
          <FirstSteps project={lastPart(project)} />
          <DropZone project={project} />
        </>
      ) : (
        <Loaded query={query} what="the tests">
          {(pages) => {
            const newestFirst = pages
              .flatMap((page) => page.tests)
              .sort((a, b) => Number(b.lastOrder - a.lastOrder));
            return (
              <View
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
