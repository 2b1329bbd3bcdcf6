import type { JSX } from "react";
import { Facts, type Fact } from "./Facts";

export function Tip({ title, facts }: { title: string; facts: Fact[] }): JSX.Element {
  return (
    <div className="tip" role="tooltip">
      <b>{title}</b>
      <Facts facts={facts} />
    </div>
  );
}

/** For the `content` of a chart's tooltip. */
export function tipOf<Item>(render: (item: Item) => JSX.Element) {
  return ({ payload }: { payload?: { payload?: unknown }[] }): JSX.Element | null =>
    payload?.[0] ? render(payload[0].payload as Item) : null;
}
