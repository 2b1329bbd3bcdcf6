import type { JSX } from "react";
import { optionsOf, SelectField } from "../components/Fields";
import { useParam } from "../url";

/** What every view of a project gets. */
export interface ProjectProps {
  project: string;
  /** The one that ran last comes first. */
  tests: string[];
}

/** Chooses one test, or all. */
export function TestField({ tests }: Pick<ProjectProps, "tests">): JSX.Element {
  const [test] = useParam("test");
  return (
    <SelectField
      param="test"
      label="Test"
      value={test}
      clears={["page"]}
      options={[["", "All tests"], ...optionsOf(tests.toSorted())]}
    />
  );
}
