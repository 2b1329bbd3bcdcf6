import type { JSX } from "react";
import { Prose } from "../components/States";

export function Remarks({ title, texts }: { title: string; texts: string[] }): JSX.Element {
  return (
    <div className="quiet">
      <b>{title}</b>
      <ul aria-label={title}>
        {texts.map((text) => (
          <li key={text}>
            <Prose text={text} />
          </li>
        ))}
      </ul>
    </div>
  );
}
