// Places boxes and arrows with dagre.
import dagre from "@dagrejs/dagre";
import type { Edge, Node } from "@xyflow/react";

export interface Box {
  id: string;
  title: string;
  lines: string[];
  kind: string;
  /** Its tile, for a drawing on the array. */
  place?: { column: number; row: number };
}

export interface Arrow {
  from: string;
  to: string;
  label: string;
  twoWay?: boolean;
}

export interface Graph {
  boxes: Box[];
  arrows: Arrow[];
}

// A monospace font makes the size of a text known without measuring it.
const CHARACTER_WIDTH = 7.3;
export const LINE_HEIGHT = 16;
export const MAX_CHARACTERS = 60;

export function sizeOf(lines: string[], padding: number) {
  const longest = Math.max(...lines.map((line) => Math.min(line.length, MAX_CHARACTERS)));
  return {
    width: longest * CHARACTER_WIDTH + padding,
    height: lines.length * LINE_HEIGHT + padding,
  };
}

type Point = { x: number; y: number };
type Route = { points: Point[]; width?: number } & Partial<Point>;
export type BoxNode = Node<{ box: Box }>;
export type RouteEdge = Edge<{ points: Point[]; center: Point; text: string }>;

export interface Layout {
  nodes: BoxNode[];
  edges: RouteEdge[];
  height: number;
}

export function layOut({ boxes, arrows }: Graph): Layout {
  const layout = new dagre.graphlib.Graph({ multigraph: true });
  layout.setGraph({
    rankdir: "LR",
    nodesep: 16,
    edgesep: 10,
    ranksep: arrows.some(({ twoWay }) => twoWay) ? 110 : 26,
  });
  for (const box of boxes) layout.setNode(box.id, sizeOf([box.title, ...box.lines], 20));
  arrows.forEach(({ from, to, label }, i) =>
    layout.setEdge(
      from,
      to,
      label ? { ...sizeOf(label.split("\n"), 4), labelpos: "c" } : {},
      String(i),
    ),
  );
  dagre.layout(layout);
  const nodes = boxes.map((box): BoxNode => {
    const { x, y, width, height } = layout.node(box.id);
    return {
      id: box.id,
      type: "box",
      position: { x: x - width / 2, y: y - height / 2 },
      width,
      height,
      data: { box },
    };
  });
  const routes = arrows.map(
    ({ from, to }, i) => layout.edge({ v: from, w: to, name: String(i) }) as Route,
  );
  const columnWidths = new Map<number | undefined, number>();
  for (const { x, width = 0 } of routes)
    columnWidths.set(x, Math.max(columnWidths.get(x) ?? 0, width));
  const edges = arrows.map(({ from, to, label }, i): RouteEdge => {
    const { points, x, y = 0 } = routes[i]!;
    const [source, target] = [layout.node(from), layout.node(to)];
    const way = Math.sign(target.x - source.x);
    const inner = points.slice(1, -1);
    const side = (box: typeof source, outward: number, toward: Point) => ({
      x: box.x + (outward * box.width) / 2,
      y: box.y + (box.height / 2 - 6) * Math.tanh((toward.y - box.y) / 100),
    });
    // Level across the whole column of labels, so that lines cross only beside them.
    const half = (way * (columnWidths.get(x) ?? 0)) / 2;
    const level = inner.flatMap((point) =>
      label && point.x === x
        ? [
            { x: x - half, y },
            { x: x + half, y },
          ]
        : [point],
    );
    const route =
      way === 0
        ? points
        : [side(source, way, inner[0]!), ...level, side(target, -way, inner.at(-1)!)];
    return {
      id: String(i),
      type: "route",
      source: from,
      target: to,
      data: { points: route, center: { x: x ?? 0, y }, text: label },
    };
  });
  return { nodes, edges, height: layout.graph().height ?? 0 };
}
