// Where a graph's view opens.
import { getViewportForBounds, type Rect, type Viewport } from "@xyflow/react";
import type { BoxNode } from "./layout";

// Text is then 10 pixels high. Below that, names cannot be read.
const LEAST_READABLE_ZOOM = 0.85;
const MARGIN = 12;

function boundsOf(nodes: BoxNode[]): Rect {
  const xs = nodes.flatMap((node) => [node.position.x, node.position.x + node.width!]);
  const ys = nodes.flatMap((node) => [node.position.y, node.position.y + node.height!]);
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** Shows all, else the chosen boxes, else the first of them, and always at a size that can be read. */
export function openingView(
  all: BoxNode[],
  chosen: BoxNode[],
  width: number,
  height: number,
): Viewport {
  const wanted = chosen.length > 0 ? chosen : all;
  const whole = boundsOf(all);
  const fit = (bounds: Rect) => getViewportForBounds(bounds, width, height, 0.01, 1, `${MARGIN}px`);
  const readable = [whole, boundsOf(wanted)].find(
    (bounds) => fit(bounds).zoom >= LEAST_READABLE_ZOOM,
  );
  if (readable === whole) return fit(whole);
  const zoom = LEAST_READABLE_ZOOM;
  const { x, y } = getViewportForBounds(
    readable ?? boundsOf(wanted.slice(0, 1)),
    width,
    height,
    zoom,
    zoom,
    0,
  );
  // No room is spent on what lies beyond the graph's edge.
  const within = (shift: number, start: number, length: number, room: number) => {
    const [atStart, atEnd] = [MARGIN - start * zoom, room - MARGIN - (start + length) * zoom];
    return atEnd > atStart ? (atStart + atEnd) / 2 : Math.max(atEnd, Math.min(shift, atStart));
  };
  return {
    x: within(x, whole.x, whole.width, width),
    y: within(y, whole.y, whole.height, height),
    zoom,
  };
}
