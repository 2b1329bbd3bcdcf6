import { useId, useState, type JSX } from "react";
import { pushParams, useParams } from "../url";

interface Props {
  /** It is repeated, with one chosen name each time. */
  param: string;
  label: string;
  known: string[];
}

/** Chooses any number of names. */
export function MetricPicker({ param, label, known }: Props): JSX.Element {
  const chosen = useParams().getAll(param);
  const [draft, setDraft] = useState("");
  const list = useId();
  const add = (name: string) => {
    setDraft("");
    if (name && !chosen.includes(name)) pushParams({ [param]: [...chosen, name] });
  };
  const offered = [...new Set(known)].filter((name) =>
    name.toLowerCase().includes(draft.toLowerCase()),
  );
  return (
    <>
      <input
        aria-label={label}
        placeholder={label}
        list={list}
        value={draft}
        onChange={({ target: { value }, nativeEvent }) => {
          const isTyped =
            nativeEvent instanceof InputEvent && nativeEvent.inputType !== "insertReplacementText";
          if (isTyped) setDraft(value);
          else add(value);
        }}
        onKeyDown={(event) => event.key === "Enter" && add(draft.trim())}
      />
      <datalist id={list}>
        {offered.slice(0, 200).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {chosen.map((name) => (
        <button
          key={name}
          className="badge"
          aria-label={`Remove ${name}`}
          onClick={() => pushParams({ [param]: chosen.filter((other) => other !== name) })}
        >
          {name} ✕
        </button>
      ))}
    </>
  );
}
