import type { JSX } from "react";
import { listProjects, useCall } from "../api";
import { Page } from "../components/Page";
import { Loaded } from "../components/States";
import { ProjectCard } from "../status/ProjectCard";
import { UploadBox } from "../upload/UploadBox";
import { FirstSteps } from "./FirstSteps";

export function HomePage(): JSX.Element {
  return (
    <Page title="Projects">
      <Loaded query={useCall(listProjects, {}, { everyMs: 60_000 })} what="the projects">
        {(pages) =>
          pages[0].projects.length === 0 ? (
            <FirstSteps project="mine" />
          ) : (
            <div className="cards standings">
              {pages
                .flatMap((page) => page.projects)
                .map(({ name }) => (
                  <ProjectCard key={name} project={name} />
                ))}
            </div>
          )
        }
      </Loaded>
      <UploadBox />
    </Page>
  );
}
