export interface ProjectProps {
  project: string;
  /** The one that ran last comes first. */
  tests: string[];
}
