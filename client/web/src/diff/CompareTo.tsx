import type { JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { term } from "../filter";
import { shortCommit } from "../format";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { diffLink, lastPart, projectOf } from "../url";
import { olderFirst } from "./comparison";

export function CompareTo({ run }: { run: Run }): JSX.Element {
  const parent = projectOf(run.name);
  const sameTest =
    useCall(api.listRuns, { parent, filter: term("test", run.test) }).data?.runs ?? [];
  const otherTests =
    useCall(api.listRuns, {
      parent,
      filter: term("test", run.test, "!="),
      pageSize: 30,
    }).data?.runs ?? [];
  const others = [...sameTest, ...otherTests].filter(({ name }) => name !== run.name);
  return (
    <details className="dropdown menu">
      <summary>Compare to</summary>
      <ul>
        {others.map((other) => {
          const [base, candidate] = olderFirst(other, run);
          return (
            <li key={other.name}>
              <Link href={diffLink(base.name, candidate.name)}>
                {lastPart(other.name)}{" "}
                <span className="quiet">
                  {other.test} {shortCommit(other.commit)}
                </span>
              </Link>
            </li>
          );
        })}
        {others.length === 0 && <li>The project has no other run.</li>}
      </ul>
    </details>
  );
}
