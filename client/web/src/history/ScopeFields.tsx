// Choose the runs that a history or a list of changes looks at.
import type { JSX } from "react";
import { api, useCall } from "../api";
import { optionsOf, SelectField, TextField } from "../components/Fields";
import { term } from "../filter";
import { useParam } from "../url";

export function useScope(test: string): { test: string; filter: string; groupBy: string[] } {
  const [filter] = useParam("filter");
  const [groupBy] = useParam("group_by");
  return { test, filter, groupBy: groupBy ? [groupBy] : [] };
}

export function ScopeFields({ project, test }: { project: string; test: string }): JSX.Element {
  const [groupBy] = useParam("group_by");
  const newest = useCall(api.listRuns, {
    parent: project,
    filter: test && term("test", test),
    pageSize: 200,
  });
  const labels = newest.data?.runs.flatMap((run) => Object.keys(run.labels)) ?? [];
  const keys = ["branch", ...labels.sort().map((label) => `labels.${label}`), groupBy || "branch"];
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
        options={[["", "nothing"], ...optionsOf(keys)]}
      />
    </>
  );
}
