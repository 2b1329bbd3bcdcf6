import type { JSX } from "react";
import { Notice } from "./States";

export function NotFound(): JSX.Element {
  return (
    <Notice tone="bad">There is no such page. Check the address, or follow a link above.</Notice>
  );
}
