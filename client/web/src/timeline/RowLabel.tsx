import type { JSX } from "react";
import { counted } from "../format";
import type { Row } from "./rows";

export function RowLabel({
  row,
  toggle,
  isMarked,
}: {
  row: Row;
  toggle: (key: string) => void;
  isMarked: boolean;
}): JSX.Element {
  const { track, label, key, closed } = row;
  const style = { top: row.top, height: row.height, paddingLeft: 6 + 10 * row.depth };
  if (!track) {
    return (
      <button
        className="label group"
        style={style}
        title={label}
        aria-expanded={!closed}
        onClick={() => toggle(key)}
      >
        {label}
      </button>
    );
  }
  const remarks = [
    key,
    counted(track.spanCount, "span"),
    track.inferred && "Inferred from other events",
    track.loss && `Incomplete: ${track.loss}`,
  ];
  return (
    <div
      className="label"
      aria-current={isMarked || undefined}
      style={style}
      title={remarks.filter(Boolean).join("\n")}
    >
      {track.loss && "⚠ "}
      {label}
    </div>
  );
}
