import type { JSX } from "react";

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
