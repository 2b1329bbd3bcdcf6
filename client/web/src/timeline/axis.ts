// Ties a trace's own time to that of a viewport which it shares with another.

export interface Axis {
  toOwn: (shared: number) => number;
  toShared: (own: number) => number;
}

/** Two moments that correspond. */
export type Knot = [shared: number, own: number];

// Beyond the ends, time passes equally fast on both sides.
function interpolate(knots: Knot[], from: 0 | 1, time: number): number {
  const to = from === 0 ? 1 : 0;
  const next = knots.findIndex((knot) => knot[from] > time);
  if (next <= 0) {
    const end = knots.at(next)!;
    return end[to] + time - end[from];
  }
  const [left, right] = [knots[next - 1]!, knots[next]!];
  return left[to] + ((time - left[from]) * (right[to] - left[to])) / (right[from] - left[from]);
}

/** There is at least one knot, and they rise on both sides. */
export const axisThrough = (knots: Knot[]): Axis => ({
  toOwn: (time) => interpolate(knots, 0, time),
  toShared: (time) => interpolate(knots, 1, time),
});

export const SAME_AXIS = axisThrough([[0, 0]]);

export const mapped = (
  { start, end }: { start: number; end: number },
  map: (time: number) => number,
): { start: number; end: number } => ({ start: map(start), end: map(end) });
