import type { JSX } from "react";
import {
  CartesianGrid,
  Line,
  LineChart,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { durationText, unbroken } from "../format";
import type { WhatIf } from "../gen/fabscope/v1/path_pb";
import { COLORS } from "../theme";

const gainText = (ms: number) =>
  unbroken(`${ms < 0 ? "-" : ""}${durationText(1e6 * Math.abs(ms))}`);

/** `chosen` is the speed-up that the kernel's slider stands at. */
export function GainCurve({ answer, chosen }: { answer: WhatIf; chosen: number }): JSX.Element {
  const points = answer.curve.map(({ speedUp, predictedMs }) => ({
    speedUp,
    gain: answer.measuredMs - predictedMs,
  }));
  return (
    <figure aria-label="Gain against speed-up">
      <ResponsiveContainer height={220}>
        <LineChart data={points} accessibilityLayer margin={{ top: 8, right: 24, bottom: 12 }}>
          <CartesianGrid vertical={false} />
          <XAxis
            dataKey="speedUp"
            type="number"
            scale="log"
            domain={["dataMin", "dataMax"]}
            ticks={[1, 2, 4, 8, 16, 32, 64, 128]}
            tickFormatter={(value: number) => `${value}×`}
            label={{ value: "Speed-up", position: "insideBottom", offset: -8 }}
          />
          <YAxis width={80} tickFormatter={gainText} />
          <Tooltip
            isAnimationActive={false}
            labelFormatter={(value: number) => `${value} times as fast`}
            formatter={(value: number) => [gainText(value), "Gain"]}
          />
          <ReferenceLine x={chosen} strokeDasharray="4 4" />
          <Line dataKey="gain" stroke={COLORS.sky} strokeWidth={2} isAnimationActive={false} />
        </LineChart>
      </ResponsiveContainer>
      <figcaption>{answer.curveText}</figcaption>
    </figure>
  );
}
