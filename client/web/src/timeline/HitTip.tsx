import type { JSX } from "react";
import { Tip } from "../components/Tip";
import { counted, durationText, momentText, numberText } from "../format";
import type { TimeUnit } from "../gen/fabscope/v1/trace_pb";
import type { Hit } from "./scene";

export function HitTip({
  hit: { row, data, span, bucket, sample },
  unit,
}: {
  hit: Hit;
  unit: TimeUnit;
}): JSX.Element {
  const { names, buckets, samples } = data.fetched;
  if (span) {
    return (
      <Tip
        title={span.name}
        facts={[
          ["Start", momentText(span.start, unit)],
          ["Duration", durationText(span.end - span.start, unit)],
          ["Track", row.label],
        ]}
      />
    );
  }
  if (bucket !== undefined) {
    const count = buckets!.counts[bucket]!;
    return (
      <Tip
        title={`Mostly ${names[buckets!.names[bucket]!]}`}
        facts={[
          ["In this pixel", count > 0 && counted(count, "span")],
          ["Busy", `${buckets!.busyPercents[bucket]} %`],
          ["Click", "to zoom in"],
        ]}
      />
    );
  }
  return (
    <Tip
      title={row.label}
      facts={[["Value", `${numberText(samples!.highs[sample!]!)} ${row.track!.unit}`]]}
    />
  );
}
