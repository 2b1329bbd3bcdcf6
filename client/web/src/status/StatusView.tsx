import type { UseQueryResult } from "@tanstack/react-query";
import type { JSX } from "react";
import { api, errorText, useCall } from "../api";
import { useSwitch } from "../components/Fields";
import { Loaded, Notice, Notices } from "../components/States";
import type { ProjectStatus } from "../gen/fabscope/v1/dashboard_pb";
import { UploadBox } from "../upload/UploadBox";
import { toneOfStatus } from "./Outcome";
import { TestCard } from "./TestCard";

export const useStatus = (project: string): UseQueryResult<ProjectStatus> =>
  useCall(api.getStatus, { parent: project }, { everyMs: 30_000 });

export function StatusView({ project }: { project: string }): JSX.Element {
  const query = useStatus(project);
  const [isWall, wallSwitch] = useSwitch("wall", "For a wall");
  const asked = new Date(query.dataUpdatedAt).toLocaleString("sv");
  const show = (status: ProjectStatus) => (
    <div className={isWall ? "wall" : undefined}>
      {query.isError && (
        <Notice tone="bad">
          This is how it stood at {asked}. {errorText(query.error)}
        </Notice>
      )}
      <Notice tone={toneOfStatus(status.outcome, status.tests)}>{status.text}</Notice>
      <div className="cards standings">
        {status.tests.map((test, i) => (
          <TestCard key={i} project={project} status={test} nowMs={query.dataUpdatedAt} />
        ))}
      </div>
      <Notices texts={status.notes} />
      <div className="toolbar">
        {wallSwitch}
        <span className="quiet">As of {asked}; it refreshes itself.</span>
      </div>
      {!isWall && <UploadBox />}
    </div>
  );
  // A wall keeps its last picture while the server is away, and says so.
  if (query.data) return show(query.data);
  return (
    <Loaded query={query} what="the status">
      {show}
    </Loaded>
  );
}
