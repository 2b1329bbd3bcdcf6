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
