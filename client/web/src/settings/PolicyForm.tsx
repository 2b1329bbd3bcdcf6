import { useState, type ChangeEvent, type JSX } from "react";
import { api, useChange } from "../api";
import { Failure } from "../components/States";
import { counted } from "../format";
import type { Policy } from "../gen/fabscope/v1/policy_pb";
import { POLICY_FIELDS } from "./policyFields";

export function PolicyForm({ project, policy }: { project: string; policy: Policy }): JSX.Element {
  // By label. A field that nobody touched stays exactly as it is stored.
  const [edits, setEdits] = useState<Record<string, string>>({});
  const save = useChange(async () => {
    const edited = { ...policy };
    for (const { label, read } of POLICY_FIELDS) {
      if (edits[label] !== undefined) Object.assign(edited, read(edits[label]));
    }
    const { keepDays } = edited;
    if (keepDays > 0 && keepDays !== policy.keepDays) {
      const { runCount } = await api.pruneRuns({ parent: project, keepDays, dryRun: true });
      if (
        runCount > 0 &&
        !confirm(`This drops the files and spans of ${counted(runCount, "run")} for good.`)
      )
        return;
    }
    await api.updatePolicy({ parent: project, policy: edited });
  });
  const isEdited = Object.keys(edits).length > 0;
  return (
    <form
      aria-label="Policy"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(undefined);
      }}
    >
      <h2>Policy</h2>
      <div className="cards">
        {POLICY_FIELDS.map(({ label, hint, isList, show }) => {
          const field = {
            "aria-label": label,
            placeholder: hint,
            spellCheck: false,
            value: edits[label] ?? show(policy),
            onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
              setEdits({ ...edits, [label]: target.value }),
          };
          return (
            <label key={label}>
              {label}
              {isList ? <textarea rows={3} {...field} /> : <input {...field} />}
            </label>
          );
        })}
      </div>
      {save.isError && <Failure error={save.error} />}
      <div className="toolbar">
        <button disabled={!isEdited || save.isPending}>Save the policy</button>
        <span className="quiet">
          {isEdited ? "Not saved yet." : `This is version ${policy.version}.`} Lists have an entry
          on each line.
        </span>
      </div>
    </form>
  );
}
