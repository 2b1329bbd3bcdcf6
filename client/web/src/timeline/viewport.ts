// The stretch of time on the screen. It changes with every frame, so it lives outside React, and
// two timelines that share one move together.
import { useEffect, useLayoutEffect, useMemo } from "react";
import { setParams, useParams } from "../url";

export interface Stretch {
  start: number;
  end: number;
}

const SHORTEST = 10;
export const SETTLE_MS = 150;

export class Viewport implements Stretch {
  start: number;
  end: number;
  /** The time under the pointer. */
  cursor: number | undefined;
  /** All the pixels that its timelines were scrolled by. */
  scrolled = 0;
  private readonly listeners = new Set<() => void>();

  constructor(readonly whole: Stretch) {
    this.start = whole.start;
    this.end = Math.max(whole.end, whole.start + SHORTEST);
  }

  get length(): number {
    return this.end - this.start;
  }

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  update(changes: Partial<Pick<Viewport, "start" | "end" | "cursor" | "scrolled">>): void {
    Object.assign(this, changes);
    for (const listener of this.listeners) listener();
  }

  show({ start, end }: Stretch): void {
    const length = this.allowed(end - start);
    const first = Math.max(
      this.whole.start,
      Math.min((start + end - length) / 2, this.whole.end - length),
    );
    this.update({ start: first, end: first + length });
  }

  zoom(factor: number, around = this.cursor ?? (this.start + this.end) / 2): void {
    const length = this.allowed(this.length * factor);
    const start = around - ((around - this.start) * length) / this.length;
    this.show({ start, end: start + length });
  }

  pan(share: number): void {
    this.show({ start: this.start + share * this.length, end: this.end + share * this.length });
  }

  /** Moves only if the stretch is not well in sight, and then leaves a margin around it. */
  reveal({ start, end }: Stretch): void {
    const inView = Math.min(end, this.end) - Math.max(start, this.start);
    const isSeen = inView >= Math.min(end - start, this.length / 10);
    const isWide = end === start || end - start > this.length / 100;
    if (isSeen && isWide) return;
    const length = isWide ? Math.max(this.length, 1.2 * (end - start)) : 20 * (end - start);
    this.show({ start: (start + end - length) / 2, end: (start + end + length) / 2 });
  }

  private allowed(length: number): number {
    return Math.max(SHORTEST, Math.min(length, this.whole.end - this.whole.start));
  }
}

export function stretchOf(
  start: string | null | undefined,
  end: string | null | undefined,
): Stretch | undefined {
  const stretch = { start: Number(start ?? NaN), end: Number(end ?? NaN) };
  return Number.isFinite(stretch.end - stretch.start) && stretch.start < stretch.end
    ? stretch
    : undefined;
}

export const windowOf = (
  { start, end }: Stretch,
  clock = "",
): { start: bigint; end: bigint; clock: string } => ({
  start: BigInt(Math.floor(start)),
  end: BigInt(Math.ceil(end)),
  clock,
});

/**
 * A viewport that follows the parameters `from` and `to`, and writes them when it comes to rest.
 * Without them it shows the whole, or `active` if that would be a mere sliver of it.
 */
export function useViewport({ start, end, active }: Stretch & { active?: Stretch }): Viewport {
  const isSliver = active && active.end - active.start < (end - start) / 10;
  const margin = isSliver ? Math.max((active.end - active.start) / 20, SHORTEST) : 0;
  const homeStart = isSliver ? Math.max(Math.round(active.start - margin), start) : start;
  const homeEnd = isSliver ? Math.min(Math.round(active.end + margin), end) : end;
  const viewport = useMemo(() => new Viewport({ start, end }), [start, end]);
  const params = useParams();
  const [from, to] = [params.get("from"), params.get("to")];
  useLayoutEffect(() => {
    const stretch = stretchOf(from, to) ?? { start: homeStart, end: homeEnd };
    if (stretch.start !== Math.round(viewport.start) || stretch.end !== Math.round(viewport.end))
      viewport.show(stretch);
  }, [viewport, from, to, homeStart, homeEnd]);
  useEffect(() => {
    let timer: number | undefined;
    let last: Stretch | undefined;
    const write = () => {
      const isHome =
        Math.round(viewport.start) === homeStart && Math.round(viewport.end) === homeEnd;
      setParams(
        isHome
          ? { from: null, to: null }
          : { from: Math.round(viewport.start), to: Math.round(viewport.end) },
      );
    };
    const stop = viewport.subscribe(() => {
      if (last?.start === viewport.start && last.end === viewport.end) return;
      last = { start: viewport.start, end: viewport.end };
      clearTimeout(timer);
      timer = window.setTimeout(write, SETTLE_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [viewport, homeStart, homeEnd]);
  return viewport;
}
