import type { JSX } from "react";
import { Link } from "wouter";
import { Loaded } from "../components/States";
import { ageText } from "../format";
import { lastPart, linkTo } from "../url";
import { Outcome, toneOfStatus } from "./Outcome";
import { useStatus } from "./StatusView";

const SHOWN_TESTS = 5;

export function ProjectCard({ project }: { project: string }): JSX.Element {
  const query = useStatus(project);
  const tone = query.isSuccess ? toneOfStatus(query.data.outcome, query.data.tests) : "plain";
  return (
    <article aria-label={lastPart(project)} className={`standing ${tone}`}>
      <h2>
        <Link href={linkTo(project)}>{lastPart(project)}</Link>
      </h2>
      <Loaded query={query} what="the status">
        {({ text, tests }) => (
          <>
            <p>{text}</p>
            {tests.slice(0, SHOWN_TESTS).map(({ cohort, outcome, overdue, lastRunTime }, i) => (
              <div key={i}>
                <Outcome outcome={outcome} /> {cohort?.text}{" "}
                {overdue && <span className="badge warning">overdue</span>}
                <span className="quiet">
                  {lastRunTime && ageText(lastRunTime, query.dataUpdatedAt)}
                </span>
              </div>
            ))}
          </>
        )}
      </Loaded>
    </article>
  );
}
