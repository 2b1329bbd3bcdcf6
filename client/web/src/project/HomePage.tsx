import type { JSX } from "react";
import { Link } from "wouter";
import { listProjects, useCall } from "../api";
import { Page } from "../components/Page";
import { Loaded } from "../components/States";
import { dateText } from "../format";
import { UploadBox } from "../upload/UploadBox";
import { lastPart, linkTo } from "../url";
import { FirstSteps } from "./FirstSteps";

export function HomePage(): JSX.Element {
  return (
    <Page title="Projects">
      <Loaded query={useCall(listProjects, {})} what="the projects">
        {(pages) =>
          pages[0].projects.length === 0 ? (
            <FirstSteps project="mine" />
          ) : (
            <div className="cards">
              {pages
                .flatMap((page) => page.projects)
                .map(({ name, createTime }) => (
                  <article key={name}>
                    <h2>
                      <Link href={linkTo(name)}>{lastPart(name)}</Link>
                    </h2>
                    <span className="quiet">Since {dateText(createTime)}</span>
                  </article>
                ))}
            </div>
          )
        }
      </Loaded>
      <UploadBox />
    </Page>
  );
}
