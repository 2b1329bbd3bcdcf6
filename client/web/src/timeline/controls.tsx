// What stands around a timeline in every view.
import { useSyncExternalStore, type JSX } from "react";
import { TextField } from "../components/Fields";
import { durationText } from "../format";
import type { TimeUnit } from "../gen/fabscope/v1/trace_pb";
import type { Stretch, Viewport } from "./viewport";

export function ZoomControls({
  viewport,
  unit,
  active,
}: {
  viewport: Viewport;
  unit: TimeUnit;
  active?: Stretch;
}): JSX.Element {
  const length = useSyncExternalStore(viewport.subscribe, () =>
    durationText(viewport.length, unit),
  );
  return (
    <>
      <button className="outline secondary" aria-label="Zoom in" onClick={() => viewport.zoom(0.5)}>
        +
      </button>
      <button className="outline secondary" aria-label="Zoom out" onClick={() => viewport.zoom(2)}>
        −
      </button>
      <button className="outline secondary" onClick={() => viewport.show(viewport.whole)}>
        Whole run
      </button>
      {active && (
        <button
          className="outline secondary"
          title="From the first transfer or kernel run to the last"
          onClick={() => viewport.show(active)}
        >
          Active window
        </button>
      )}
      <span className="quiet steady">{length} in view</span>
    </>
  );
}

export function FilterFields({
  prefix = "",
  of = "",
}: {
  prefix?: string;
  of?: string;
}): JSX.Element {
  return (
    <>
      <TextField
        param={`${prefix}tracks`}
        label={`Filter ${of}tracks`}
        placeholder="Filter tracks"
      />
      <TextField param={`${prefix}names`} label={`Filter ${of}spans`} placeholder="Filter spans" />
    </>
  );
}
