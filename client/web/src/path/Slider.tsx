import { useEffect, useRef, useState, type JSX } from "react";

const SETTLE_MS = 120;

interface Props {
  label: string;
  /** The values that it can stand at, rising. */
  stops: number[];
  value: number;
  textOf: (value: number) => string;
  /** Called when it comes to rest. */
  onChange: (value: number) => void;
}

export function Slider({ label, stops, value, textOf, onChange }: Props): JSX.Element {
  const [draft, setDraft] = useState<number>();
  const timer = useRef<number>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  const shown = draft ?? value;
  const move = (next: number) => {
    setDraft(next);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      onChange(next);
      setDraft(undefined);
    }, SETTLE_MS);
  };
  return (
    <label className="slider">
      <span>
        {label}: <b>{textOf(shown)}</b>
      </span>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={textOf(shown)}
        max={stops.length - 1}
        value={Math.max(
          stops.findLastIndex((stop) => stop <= shown),
          0,
        )}
        onChange={(event) => move(stops[event.target.valueAsNumber] ?? value)}
      />
    </label>
  );
}
