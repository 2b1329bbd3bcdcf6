// Controls whose value is a parameter of the address.
import { useEffect, useRef, useState, type JSX } from "react";
import { parseCount } from "../format";
import { pushParams, setParams, useParam, type Params } from "../url";
import { Notice } from "./States";

interface FieldProps {
  param: string;
  label: string;
  /** Parameters that a new value makes meaningless. */
  clears?: string[];
}

const withClearing = ({ param, clears = [] }: FieldProps, value: string): Params => ({
  ...Object.fromEntries(clears.map((name) => [name, null])),
  [param]: value,
});

/** Takes effect at a pause in typing; with `onEnter`, only at Enter or on leaving it. */
export function TextField(
  props: FieldProps & {
    placeholder?: string;
    wide?: boolean;
    onEnter?: boolean;
    invalid?: boolean;
  },
): JSX.Element {
  const [value] = useParam(props.param);
  const [draft, setDraft] = useState<string>();
  const timer = useRef<number>(undefined);
  // All that is typed in one go is one step for Back.
  const isTyping = useRef(false);
  useEffect(() => () => clearTimeout(timer.current), []);
  const apply = (text: string | undefined) => {
    clearTimeout(timer.current);
    setDraft(undefined);
    if (text === undefined) return;
    setParams(withClearing(props, text), { replace: isTyping.current });
    isTyping.current = true;
  };
  const finish = () => {
    apply(draft);
    isTyping.current = false;
  };
  return (
    <input
      type="text"
      className={props.wide ? "wide" : undefined}
      aria-label={props.label}
      aria-invalid={props.invalid || undefined}
      placeholder={props.placeholder ?? props.label}
      spellCheck={false}
      value={draft ?? value}
      onChange={({ target: { value: text } }) => {
        setDraft(text);
        clearTimeout(timer.current);
        if (!props.onEnter) timer.current = window.setTimeout(() => apply(text), 200);
      }}
      onKeyDown={(event) => event.key === "Enter" && finish()}
      onBlur={finish}
    />
  );
}

interface CountField {
  /** Nothing if the field is empty or wrong. */
  value: bigint | undefined;
  field: JSX.Element;
  /** To show in place of the result, if the field is wrong. */
  problem: JSX.Element | undefined;
}

export function useCountField(
  props: FieldProps & { placeholder: string; least: number },
): CountField {
  const text = useParam(props.param)[0].trim();
  const count = parseCount(text);
  const isWrong = text !== "" && (count === undefined || count < props.least);
  return {
    value: isWrong ? undefined : count,
    field: <TextField {...props} invalid={isWrong} />,
    problem: isWrong ? (
      <Notice tone="bad">
        {props.label}: “{text}” is not a whole number from {props.least} up. Write one such as 900
        or 1,000.
      </Notice>
    ) : undefined,
  };
}

export function SelectField(
  props: FieldProps & { value: string; options: [value: string, label: string][] },
): JSX.Element {
  return (
    <label>
      {props.label}
      <select
        value={props.value}
        onChange={(event) => pushParams(withClearing(props, event.target.value))}
      >
        {props.options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

export const optionsOf = (values: Iterable<string>): [string, string][] =>
  [...new Set(values)].map((value) => [value, value]);

/** Returns the state, and the control. */
export function useSwitch(param: string, label: string, initially = false): [boolean, JSX.Element] {
  const [value, setValue] = useParam(param, initially ? "on" : "off");
  return [
    value === "on",
    <label key={param}>
      <input
        type="checkbox"
        role="switch"
        checked={value === "on"}
        onChange={(event) => setValue(event.target.checked ? "on" : "off")}
      />
      {label}
    </label>,
  ];
}

/** Steps through a list that the server pages. The tokens so far are kept in `param`. */
export function Pager({
  param,
  tokens,
  next,
}: {
  param: string;
  tokens: string[];
  next: string;
}): JSX.Element | null {
  if (tokens.length === 0 && !next) return null;
  return (
    <div className="toolbar">
      <button
        className="outline secondary"
        disabled={tokens.length === 0}
        onClick={() => pushParams({ [param]: tokens.slice(0, -1) })}
      >
        Previous page
      </button>
      <span>Page {tokens.length + 1}</span>
      <button
        className="outline secondary"
        disabled={!next}
        onClick={() => pushParams({ [param]: [...tokens, next] })}
      >
        Next page
      </button>
    </div>
  );
}
