import type { JSX, ReactNode } from "react";

export type Fact = [label: string, value: ReactNode];

/** Leaves out the facts without a value. */
export function Facts({ facts }: { facts: Fact[] }): JSX.Element {
  return (
    <dl className="facts">
      {facts.map(([label, value]) =>
        value ? (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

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

export function Legend({ entries }: { entries: [color: string, label: string][] }): JSX.Element {
  return (
    <ul className="legend">
      {entries.map(([color, label], i) => (
        <li key={i}>
          <i style={{ background: color }} />
          {label}
        </li>
      ))}
    </ul>
  );
}
