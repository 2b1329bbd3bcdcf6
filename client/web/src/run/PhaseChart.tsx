import type { JSX } from "react";
import { Bar, BarChart, LabelList, ResponsiveContainer, XAxis, YAxis } from "recharts";
import { gridOf } from "../components/grid";
import { durationText, percentText, unbroken } from "../format";
import type { Table } from "../gen/fabscope/v1/table_pb";
import { COLORS } from "../theme";

export function PhaseChart({ table }: { table: Table }): JSX.Element {
  const { rows, notes } = gridOf(table);
  const total = rows.reduce((sum, row) => sum + Number(row.time_ms), 0);
  const data = rows.map(({ phase, time_ms }) => ({
    phase,
    ms: Number(time_ms),
    text: unbroken(
      `${durationText(1e6 * Number(time_ms))} · ${percentText((100 * Number(time_ms)) / (total || 1))}`,
    ),
  }));
  return (
    <article aria-label={table.title}>
      <h2>
        {table.title}: {durationText(1e6 * total)}
      </h2>
      <ResponsiveContainer height={150}>
        <BarChart data={data} layout="vertical" margin={{ right: 130 }}>
          <XAxis type="number" domain={[0, "dataMax"]} hide />
          <YAxis type="category" dataKey="phase" width={160} tickLine={false} interval={0} />
          <Bar dataKey="ms" fill={COLORS.sky} minPointSize={1} isAnimationActive={false}>
            <LabelList dataKey="text" position="right" />
          </Bar>
        </BarChart>
      </ResponsiveContainer>
      {notes?.map((note, i) => (
        <p key={i} className="quiet">
          {note}
        </p>
      ))}
    </article>
  );
}
