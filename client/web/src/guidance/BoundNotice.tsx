import type { JSX } from "react";
import { Link } from "wouter";
import { Notice, Prose } from "../components/States";
import type { Guidance } from "../gen/fabscope/v1/guidance_pb";
import { linkTo } from "../url";

export function BoundNotice({ guidance }: { guidance: Guidance }): JSX.Element | null {
  if (!guidance.boundText) return null;
  return (
    <Notice>
      <Prose text={guidance.boundText} />{" "}
      <Link href={linkTo(guidance.run, "path")}>See where the time goes</Link>
    </Notice>
  );
}
