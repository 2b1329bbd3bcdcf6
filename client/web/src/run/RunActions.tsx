// Pins, excludes and corrects a run.
import { useState, type JSX } from "react";
import { Link } from "wouter";
import { api, useChange } from "../api";
import { Failure } from "../components/States";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { checkLink } from "../url";

function Correction({ run, onDone }: { run: Run; onDone: () => void }) {
  const lines = Object.entries(run.labels)
    .map(([key, value]) => `${key}=${value}`)
    .sort()
    .join("\n");
  const [test, setTest] = useState(run.test);
  const [branch, setBranch] = useState(run.branch);
  const [labelText, setLabelText] = useState(lines);
  const save = useChange(() => {
    const pairs = labelText
      .split("\n")
      .filter((line) => line.trim())
      .map((line): [string, string] => {
        const [, key, value = ""] = /^([^=]+)=(.*)$/.exec(line) ?? [];
        if (!key) throw new Error(`“${line}” is no label. Write KEY=VALUE on each line.`);
        return [key, value];
      });
    const labels =
      labelText === lines
        ? {}
        : { labels: Object.fromEntries(pairs), removedLabels: Object.keys(run.labels) };
    return api.updateRun({ name: run.name, test, branch, ...labels });
  });
  return (
    <form
      aria-label="Correction"
      className="prose"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(undefined, { onSuccess: onDone });
      }}
    >
      <label>
        Test <input value={test} onChange={(event) => setTest(event.target.value)} />
      </label>
      <label>
        Branch <input value={branch} onChange={(event) => setBranch(event.target.value)} />
      </label>
      <label>
        Labels, as KEY=VALUE on each line
        <textarea value={labelText} onChange={(event) => setLabelText(event.target.value)} />
      </label>
      {save.isError && <Failure error={save.error} />}
      <button disabled={save.isPending}>Save</button>
    </form>
  );
}

export function RunActions({ run }: { run: Run }): JSX.Element {
  const { name, pinned, excluded } = run;
  const update = useChange(api.updateRun);
  const [isEditing, setIsEditing] = useState(false);
  return (
    <>
      <div className="toolbar">
        <button
          className="outline secondary"
          title="A pinned run is a reference, and is never pruned"
          onClick={() => update.mutate({ name, pinned: !pinned })}
        >
          {pinned ? "Unpin" : "Pin"}
        </button>
        <button
          className="outline secondary"
          title="An excluded run counts for no history or check"
          onClick={() => update.mutate({ name, excluded: !excluded })}
        >
          {excluded ? "Include again" : "Exclude"}
        </button>
        <button
          className="outline secondary"
          aria-expanded={isEditing}
          onClick={() => setIsEditing(!isEditing)}
        >
          Edit
        </button>
        <Link href={checkLink(run)}>Its check</Link>
      </div>
      {update.isError && <Failure error={update.error} />}
      {isEditing && <Correction run={run} onDone={() => setIsEditing(false)} />}
    </>
  );
}
