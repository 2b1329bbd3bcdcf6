import type { JSX } from "react";
import {
  Bar,
  BarChart,
  CartesianGrid,
  Cell,
  Pie,
  PieChart,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { Legend } from "../components/Legend";
import { Notice } from "../components/States";
import { Tip, tipOf } from "../components/Tip";
import { clipped, durationText, numberText, percentText, unbroken } from "../format";
import type { Function as Profiled, FunctionProfile } from "../gen/fabscope/v1/function_pb";
import { COLORS, seriesColor } from "../theme";

const COLORED = 8;

interface Slice {
  name: string;
  share: number;
  of?: Profiled;
}

/** `top` are the functions with the most self time, in that order. */
export function FunctionCharts({
  profile,
  top,
}: {
  profile: FunctionProfile;
  top: Profiled[];
}): JSX.Element {
  const time = (ticks: number | undefined) =>
    ticks === undefined ? "–" : unbroken(durationText(ticks, profile.unit));
  const colorAt = (index: number) => (index < COLORED ? seriesColor(index) : COLORS.grey);
  const bars = top.map((of): Slice => ({ name: of.name, share: of.selfPct ?? 0, of }));
  const slices = bars.slice(0, COLORED).filter(({ share }) => share > 0);
  const rest = 100 - slices.reduce((sum, { share }) => sum + share, 0);
  const colors = slices.map((_, i) => colorAt(i));
  if (rest > 0.05 && slices.length > 0) {
    slices.push({ name: "All else", share: rest });
    colors.push(COLORS.grey);
  }
  const tooltip = (
    <Tooltip
      isAnimationActive={false}
      cursor={{ fillOpacity: 0.2 }}
      content={tipOf<Slice>(({ name, share, of }) => (
        <Tip
          title={name}
          facts={[
            ["Calls", of && (of.calls === undefined ? "–" : numberText(of.calls))],
            ["Share of time", percentText(share)],
            ["Total time", of && time(of.totalTime)],
            ["Self time", of && time(of.selfTime)],
            ["Total per call", of && time(of.totalTimePerCall)],
            ["Self per call", of && time(of.selfTimePerCall)],
          ]}
        />
      ))}
    />
  );
  const short = (name: string) => unbroken(clipped(name, 20));
  const cells = bars.map((_, i) => <Cell key={i} fill={colorAt(i)} />);
  return (
    <div className="charts three">
      <article aria-label="Calls">
        <h2>Calls, in order of self time</h2>
        <ResponsiveContainer height={340}>
          <BarChart data={bars} accessibilityLayer margin={{ top: 8, left: 16 }}>
            <CartesianGrid vertical={false} />
            <XAxis
              dataKey="name"
              tickFormatter={short}
              interval={0}
              angle={-50}
              textAnchor="end"
              height={125}
            />
            <YAxis
              width={75}
              allowDecimals={false}
              tickFormatter={(calls: number) => numberText(calls)}
            />
            {tooltip}
            <Bar dataKey={({ of }: Slice) => Number(of?.calls ?? 0)} isAnimationActive={false}>
              {cells}
            </Bar>
          </BarChart>
        </ResponsiveContainer>
      </article>
      <article aria-label="Time spent">
        <h2>Time spent: {time(profile.totalTime)}</h2>
        {slices.length === 0 ? (
          <Notice>The profile has no samples.</Notice>
        ) : (
          <ResponsiveContainer height={250}>
            <PieChart>
              {tooltip}
              <Pie
                data={slices}
                dataKey="share"
                startAngle={90}
                endAngle={-270}
                outerRadius="98%"
                isAnimationActive={false}
              >
                {colors.map((color, i) => (
                  <Cell key={i} fill={color} />
                ))}
              </Pie>
            </PieChart>
          </ResponsiveContainer>
        )}
        <Legend
          entries={slices.map(({ name, share }, i) => [
            colors[i]!,
            `${short(name)} ${percentText(share)}`,
          ])}
        />
      </article>
      <article aria-label="Self time per call">
        <h2>Self time per call</h2>
        <ResponsiveContainer height={340}>
          <BarChart data={bars} layout="vertical" accessibilityLayer margin={{ top: 8, right: 30 }}>
            <CartesianGrid horizontal={false} />
            <XAxis type="number" tickFormatter={time} />
            <YAxis type="category" dataKey="name" tickFormatter={short} interval={0} width={150} />
            {tooltip}
            <Bar dataKey={({ of }: Slice) => of?.selfTimePerCall ?? 0} isAnimationActive={false}>
              {cells}
            </Bar>
          </BarChart>
        </ResponsiveContainer>
      </article>
    </div>
  );
}
