// Choose the runs that a history or a list of changes looks at.
import type { JSX } from "react";
import { optionsOf, SelectField, TextField } from "../components/Fields";
import { useParam } from "../url";

export function useScope(test: string): { test: string; filter: string; groupBy: string[] } {
  const [filter] = useParam("filter");
  const [groupBy] = useParam("group_by");
  return { test, filter, groupBy: groupBy ? [groupBy] : [] };
}

export function ScopeFields(): JSX.Element {
  const [groupBy] = useParam("group_by");
  return (
    <>
      <TextField
        param="filter"
        label="Filter"
        placeholder="Filter, such as: labels.board = u50"
        onEnter
        wide
      />
      <SelectField
        param="group_by"
        label="Group by"
        value={groupBy}
        options={[["", "nothing"], ...optionsOf(["branch", groupBy || "branch"])]}
      />
    </>
  );
}
