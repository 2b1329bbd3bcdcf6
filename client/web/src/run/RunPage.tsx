import type { JSX } from "react";
import { api, useCall } from "../api";
import { BuildView } from "../builds/BuildView";
import { Page, viewAt, type View } from "../components/Page";
import { Loaded } from "../components/States";
import { DiagramView } from "../diagram/DiagramView";
import { FunctionsView } from "../functions/FunctionsView";
import { Target } from "../gen/fabscope/v1/environment_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { GuidanceView } from "../guidance/GuidanceView";
import { PathView } from "../path/PathView";
import { QueryView } from "../query/QueryView";
import { StallsView } from "../stalls/StallsView";
import { TimelineView } from "../timeline/TimelineView";
import { lastPart, projectOf } from "../url";
import { Overview } from "./Overview";

const VIEWS: View<{ run: Run }>[] = [
  ["", "Overview", Overview],
  ["guidance", "Guidance", GuidanceView],
  ["path", "Critical path", PathView],
  ["build", "Build", BuildView],
  ["diagram", "Diagram", DiagramView],
  ["timeline", "Timeline", TimelineView],
  ["stalls", "AI Engine stalls", StallsView],
  ["functions", "Functions", FunctionsView],
  ["query", "Query", QueryView],
];

function emptyViewsOf({ contents, spanCount, files, pruned, target }: Run): string[] {
  const isBuildAlone = contents?.build && spanCount === 0n && target === Target.UNSPECIFIED;
  const hasData = {
    guidance: files.length > 0 && !pruned,
    path: files.length > 0 && !pruned && !isBuildAlone,
    build: contents?.build,
    diagram: contents?.design,
    timeline: spanCount > 0n && !pruned,
    stalls: contents?.array,
    functions: contents?.functions,
  };
  return Object.entries(hasData).flatMap(([view, has]) => (has ? [] : view));
}

export function RunPage({ name, view }: { name: string; view: string }): JSX.Element {
  const query = useCall(api.getRun, { name });
  // From `latest`, every link leads on to the run itself.
  const resolved = query.data?.name ?? name;
  const Shown = viewAt(VIEWS, view);
  return (
    <Page
      title={lastPart(resolved)}
      project={projectOf(name)}
      tabs={{
        of: resolved,
        current: view,
        views: VIEWS,
        empty: query.data && emptyViewsOf(query.data),
      }}
    >
      <Loaded query={query} what="the run">
        {(run) => <Shown key={run.importId} run={run} />}
      </Loaded>
    </Page>
  );
}
