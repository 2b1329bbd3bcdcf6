import type { JSX } from "react";
import { Link } from "wouter";
import { api, useCall } from "../api";
import { Legend } from "../components/Legend";
import { Loaded, Notice, Prose } from "../components/States";
import { Tables } from "../components/Tables";
import { percentText } from "../format";
import { Bound, type CriticalPath, type PathPart } from "../gen/fabscope/v1/path_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { linkTo } from "../url";
import { PART_KINDS } from "./parts";
import { Remarks } from "./Remarks";
import { WhatIfPanel } from "./WhatIfPanel";

function ShareBar({ parts }: { parts: PathPart[] }) {
  const shares = PART_KINDS.map(([kind, color, title]) => ({
    color,
    title,
    share: parts.reduce((sum, part) => sum + (part.kind === kind ? part.sharePct : 0), 0),
  })).filter(({ share }) => share > 0);
  return (
    <>
      <div className="shares" aria-hidden>
        {shares.map(({ color, share }) => (
          <i key={color} style={{ background: color, width: `${share}%` }} />
        ))}
      </div>
      <Legend
        entries={shares.map(({ color, title, share }) => [color, `${title} ${percentText(share)}`])}
      />
    </>
  );
}

function Report({ path }: { path: CriticalPath }) {
  const { run, window } = path;
  return (
    <>
      <section aria-label="Bound">
        <Notice tone={path.boundBy === Bound.UNKNOWN ? "warning" : "plain"}>
          <Prose text={path.text} />{" "}
          {window && (
            <Link
              href={linkTo(run, "timeline", { path: "on", from: window.start, to: window.end })}
            >
              Show the path on the timeline
            </Link>
          )}
        </Notice>
        {window && <ShareBar parts={path.parts} />}
      </section>
      {window && <WhatIfPanel run={run} />}
      <Tables tables={path.tables} />
      <Remarks title="What the path rests on" texts={path.notes} />
    </>
  );
}

export function PathView({ run }: { run: Run }): JSX.Element {
  return (
    <Loaded query={useCall(api.getCriticalPath, { run: run.name })} what="the critical path">
      {(path) => <Report path={path} />}
    </Loaded>
  );
}
