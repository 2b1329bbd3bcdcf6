import type { JSX } from "react";
import { listChanges, useCall } from "../api";
import { useSwitch } from "../components/Fields";
import { Loaded, Notice, Notices } from "../components/States";
import { Review } from "../gen/fabscope/v1/run_pb";
import { TestField, type ProjectProps } from "../project/TestField";
import { useParam } from "../url";
import { ChangeCard } from "./ChangeCard";
import { ScopeFields, useScope } from "./ScopeFields";

export function ChangesView({ project, tests }: ProjectProps): JSX.Element {
  const [test] = useParam("test");
  const [all, allSwitch] = useSwitch("all", "Show reviewed changes too");
  const query = useCall(listChanges, { parent: project, scope: useScope(test) });
  return (
    <>
      <div className="toolbar">
        <TestField tests={tests} />
        <ScopeFields project={project} test={test} />
        {allSwitch}
      </div>
      <Loaded query={query} what="the changes of all metrics">
        {(pages) => {
          const changes = pages
            .flatMap((page) => page.changes)
            .filter((change) => all || change.review === Review.UNSPECIFIED)
            .sort((a, b) => Number(b.historyOrder - a.historyOrder) || b.place - a.place);
          return (
            <>
              {changes.map((change) => (
                <ChangeCard key={change.previousRun + change.run} change={change} />
              ))}
              {changes.length === 0 && (
                <Notice tone="good">
                  No change to review. One shows here once a metric has held a new level for a few
                  runs.
                </Notice>
              )}
              <Notices texts={[...new Set(pages.flatMap((page) => page.notes))]} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
