// Turns the wheel, the keys and the pointer into moves of a viewport.
import type { Stretch, Viewport } from "./viewport";

interface Gestures {
  /** The viewport's time at a pixel of the canvas. */
  timeAt: (x: number) => number;
  /** In pixels of the canvas; nothing once the pointer has left. */
  hover: (point?: { x: number; y: number }) => void;
  click: (point: { x: number; y: number }) => void;
  /** In the viewport's time. */
  drag: (range: Stretch, isDone: boolean) => void;
  scroll: (pixels: number) => void;
  escape: () => void;
}

export const GESTURE_HELP =
  "Wheel or W S: zoom · A D or Shift-drag: pan · ↑ ↓: scroll · Drag: select a range · Click: select a span · 0: whole run";

/** Returns the function that stops listening. */
export function listenToGestures(
  canvas: HTMLCanvasElement,
  viewport: Viewport,
  gestures: Gestures,
): () => void {
  const listening = new AbortController();
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ) => canvas.addEventListener(type, listener, { signal: listening.signal, passive: false });
  const { timeAt } = gestures;
  const pointOf = (event: MouseEvent) => ({
    x: Math.max(0, Math.min(event.offsetX, canvas.clientWidth)),
    y: event.offsetY,
  });
  let press: { x: number; pans: boolean; moved: boolean } | undefined;
  const rangeTo = (from: number, to: number) => ({
    start: timeAt(Math.min(from, to)),
    end: timeAt(Math.max(from, to)),
  });

  on("wheel", (event) => {
    event.preventDefault();
    gestures.hover();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      viewport.pan((pixels * (event.deltaX || event.deltaY)) / canvas.clientWidth);
    } else {
      viewport.zoom(Math.exp((pixels * event.deltaY) / 400), timeAt(event.offsetX));
    }
  });
  on("pointerdown", (event) => {
    if (event.button > 1) return;
    press = {
      x: event.offsetX,
      pans: event.shiftKey || event.button === 1 || event.pointerType === "touch",
      moved: false,
    };
    canvas.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    const point = pointOf(event);
    if (press) press.moved ||= Math.abs(point.x - press.x) > 4;
    if (press?.moved && press.pans) {
      viewport.pan((press.x - event.offsetX) / canvas.clientWidth);
      press.x = event.offsetX;
    } else if (press?.moved) {
      gestures.drag(rangeTo(press.x, point.x), false);
    }
    viewport.update({ cursor: timeAt(point.x) });
    gestures.hover(press ? undefined : point);
  });
  on("pointerup", (event) => {
    if (press && !press.moved) gestures.click(pointOf(event));
    if (press?.moved && !press.pans) gestures.drag(rangeTo(press.x, pointOf(event).x), true);
    press = undefined;
  });
  on("pointercancel", () => (press = undefined));
  // So that the keys work without a click, which would select something. A field keeps them.
  on("pointermove", () => {
    if (!document.activeElement?.matches('input:not([type="checkbox"])'))
      canvas.focus({ preventScroll: true });
  });
  on("pointerleave", () => {
    viewport.update({ cursor: undefined });
    gestures.hover();
  });

  const pan = (share: number) => {
    if (viewport.cursor !== undefined) viewport.cursor += share * viewport.length;
    viewport.pan(share);
  };
  const keys: Record<string, () => void> = {
    KeyW: () => viewport.zoom(1 / 1.25),
    KeyS: () => viewport.zoom(1.25),
    KeyA: () => pan(-0.1),
    KeyD: () => pan(0.1),
    ArrowLeft: () => pan(-0.1),
    ArrowRight: () => pan(0.1),
    ArrowUp: () => gestures.scroll(-40),
    ArrowDown: () => gestures.scroll(40),
    Digit0: () => viewport.show(viewport.whole),
    Escape: gestures.escape,
  };
  on("keydown", (event) => {
    const action = keys[event.code];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    gestures.hover();
    action();
  });
  return () => listening.abort();
}
