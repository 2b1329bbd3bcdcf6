import type { JSX } from "react";
import { api, useCall } from "../api";
import { Page } from "../components/Page";
import { Loaded } from "../components/States";
import { DiagramView } from "../diagram/DiagramView";
import { FunctionsView } from "../functions/FunctionsView";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { GuidanceView } from "../guidance/GuidanceView";
import { StallsView } from "../stalls/StallsView";
import { TimelineView } from "../timeline/TimelineView";
import { lastPart, projectOf } from "../url";
import { Overview } from "./Overview";

const VIEWS: [path: string, title: string, view: (props: { run: Run }) => JSX.Element][] = [
  ["", "Overview", Overview],
  ["guidance", "Guidance", GuidanceView],
  ["diagram", "Diagram", DiagramView],
  ["timeline", "Timeline", TimelineView],
  ["array", "AI Engine", StallsView],
  ["functions", "Functions", FunctionsView],
];
const TITLES = Object.fromEntries(VIEWS.map(([path, title]) => [path, title]));

export function RunPage({ name, view }: { name: string; view: string }): JSX.Element {
  const query = useCall(api.getRun, { name });
  // From `latest`, every link leads on to the run itself.
  const resolved = query.data?.name ?? name;
  const View = VIEWS.find(([path]) => path === view)?.[2] ?? Overview;
  return (
    <Page
      title={lastPart(resolved)}
      project={projectOf(name)}
      tabs={{ of: resolved, current: view, titles: TITLES }}
    >
      <Loaded query={query} what="the run">
        {(run) => <View key={run.importId} run={run} />}
      </Loaded>
    </Page>
  );
}
