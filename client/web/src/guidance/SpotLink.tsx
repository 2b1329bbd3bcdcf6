import type { JSX } from "react";
import { Link } from "wouter";
import type { RuleResult } from "../gen/fabscope/v1/guidance_pb";
import { spotLink } from "../timeline/spot";

export function SpotLink({
  run,
  result,
}: {
  run: string;
  result: RuleResult;
}): JSX.Element | undefined {
  const { window, track, subject } = result;
  return window && <Link href={spotLink(run, window, track ?? subject)}>Show on the timeline</Link>;
}
