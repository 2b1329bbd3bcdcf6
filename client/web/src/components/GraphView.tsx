// Boxes and arrows, laid out by dagre and drawn by React Flow.
import dagre from "@dagrejs/dagre";
import {
  BaseEdge,
  Controls,
  getViewportForBounds,
  Handle,
  MarkerType,
  MiniMap,
  Position,
  ReactFlow,
  useReactFlow,
  useStore,
  type Edge,
  type EdgeProps,
  type Node,
  type NodeProps,
} from "@xyflow/react";
import { useEffect, useMemo, useRef, type JSX } from "react";
import { COLORS, useTheme } from "../theme";
import { setParams } from "../url";

export interface Box {
  id: string;
  title: string;
  lines: string[];
  kind: string;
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

export interface Emphasis {
  /** A class of style.css, and the same colour for the arrow's head. */
  name: string;
  color: string;
}

interface Props {
  graph: Graph;
  label: string;
  /** By the id of a box, and by the index of an arrow. */
  boxes?: Map<string, Emphasis>;
  arrows?: Map<number, Emphasis>;
  /** The ids of the boxes that the view moves to. */
  focus?: string[];
  /** Where a pan or zoom by hand is kept. */
  param?: string;
  maxHeight?: string;
}

// A monospace font makes the size of a text known without measuring it.
const CHARACTER_WIDTH = 7.3;
const LINE_HEIGHT = 16;
const MAX_CHARACTERS = 60;

const clipped = (text: string) =>
  text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS - 1)}…` : text;

function sizeOf(lines: string[], padding: number) {
  const longest = Math.max(...lines.map((line) => clipped(line).length));
  return {
    width: longest * CHARACTER_WIDTH + padding,
    height: lines.length * LINE_HEIGHT + padding,
  };
}

type Point = { x: number; y: number };
type Route = { points: Point[]; width?: number } & Partial<Point>;
type BoxNode = Node<{ box: Box }>;
type RouteEdge = Edge<{ points: Point[]; center: Point; text: string }>;

function layOut({ boxes, arrows }: Graph) {
  const layout = new dagre.graphlib.Graph({ multigraph: true });
  layout.setGraph({
    rankdir: "LR",
    nodesep: 16,
    edgesep: 10,
    ranksep: arrows.some(({ twoWay }) => twoWay) ? 150 : 50,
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

function BoxView({ data: { box } }: NodeProps<BoxNode>) {
  return (
    <div className={`box ${box.kind}`} title={box.title}>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <b>{clipped(box.title)}</b>
      {box.lines.map((line, i) => (
        <div key={i}>{clipped(line)}</div>
      ))}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}

function RouteView({ data, markerStart, markerEnd }: EdgeProps<RouteEdge>) {
  const { points, center, text } = data!;
  const lines = text ? text.split("\n") : [];
  const { width, height } = sizeOf(lines, 4);
  return (
    <>
      <BaseEdge
        path={`M${points.map(({ x, y }) => `${x} ${y}`).join("L")}`}
        markerStart={markerStart}
        markerEnd={markerEnd}
      />
      {text && (
        <rect x={center.x - width / 2} y={center.y - height / 2} width={width} height={height} />
      )}
      {lines.map((line, i) => (
        <text key={i} x={center.x} y={center.y + (i - (lines.length - 1) / 2) * LINE_HEIGHT}>
          {clipped(line)}
        </text>
      ))}
    </>
  );
}

const NODE_TYPES = { box: BoxView };
const EDGE_TYPES = { route: RouteView };

// Below this, the names cannot be read.
const LEAST_READABLE_ZOOM = 0.6;

// Shows the boxes of `ids`, or all. If they do not fit, it shows the first of them and its surroundings.
function Focus({
  ids,
  layout,
  param,
}: {
  ids: string;
  layout: { nodes: BoxNode[] };
  param: string;
}) {
  const { setViewport } = useReactFlow();
  const [width, height] = [useStore((state) => state.width), useStore((state) => state.height)];
  const linked = useRef(new URLSearchParams(location.search).get(param)?.split("_").map(Number));
  const opening = useRef({ ids, layout });
  useEffect(() => {
    const [x = NaN, y = NaN, zoom = NaN] = linked.current ?? [];
    const isOpening = opening.current.ids === ids && opening.current.layout === layout;
    if (isOpening && Number.isFinite(x + y) && zoom > 0) return void setViewport({ x, y, zoom });
    linked.current = undefined;
    setParams({ [param]: null });
    const chosen = (JSON.parse(ids) as string[]).flatMap((id) =>
      layout.nodes.filter((node) => node.id === id),
    );
    const nodes = chosen.length > 0 ? chosen : layout.nodes;
    const boundsOf = (some: BoxNode[]) => {
      const [xs, ys] = [
        some.flatMap((node) => [node.position.x, node.position.x + node.width!]),
        some.flatMap((node) => [node.position.y, node.position.y + node.height!]),
      ];
      return {
        x: Math.min(...xs),
        y: Math.min(...ys),
        width: Math.max(...xs) - Math.min(...xs),
        height: Math.max(...ys) - Math.min(...ys),
      };
    };
    if (width === 0 || nodes.length === 0) return;
    const fit = (some: BoxNode[], padding: number) =>
      getViewportForBounds(boundsOf(some), width, height, 0.01, 1.1, padding);
    const whole = fit(layout.nodes, 0.15);
    const around = getViewportForBounds(boundsOf(nodes.slice(0, 1)), width, height, 0.8, 0.8, 0);
    const readable = [whole, fit(nodes, 0.3)].find(({ zoom }) => zoom >= LEAST_READABLE_ZOOM);
    void setViewport(readable ?? (nodes.length < 25 && chosen.length === 0 ? whole : around));
  }, [ids, layout, param, width, height, setViewport]);
  return null;
}

export function GraphView({
  graph,
  label,
  boxes,
  arrows,
  focus = [],
  param = "graph",
  maxHeight = "80vh",
}: Props): JSX.Element {
  const layout = useMemo(() => layOut(graph), [graph]);
  const nodes = useMemo(
    () => layout.nodes.map((node) => ({ ...node, className: boxes?.get(node.id)?.name })),
    [layout, boxes],
  );
  const edges = useMemo(
    () =>
      layout.edges.map((edge, i) => {
        const emphasis = arrows?.get(i);
        const head = {
          type: MarkerType.ArrowClosed,
          color: emphasis?.color ?? COLORS.grey,
          markerUnits: "userSpaceOnUse",
          width: 24,
          height: 24,
        };
        return {
          ...edge,
          className: emphasis?.name,
          markerEnd: head,
          markerStart: graph.arrows[i]?.twoWay ? head : undefined,
        };
      }),
    [layout, graph, arrows],
  );
  return (
    <div
      className="graph"
      role="group"
      aria-label={label}
      style={{ height: `clamp(16rem, ${layout.height + 60}px, ${maxHeight})` }}
    >
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        colorMode={useTheme()}
        minZoom={0.02}
        onMoveEnd={(event, { x, y, zoom }) =>
          event && setParams({ [param]: `${Math.round(x)}_${Math.round(y)}_${zoom.toFixed(3)}` })
        }
        nodesDraggable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        preventScrolling={false}
        onlyRenderVisibleElements={nodes.length > 100}
      >
        <Controls showInteractive={false} />
        {nodes.length >= 25 && <MiniMap pannable style={{ width: 140, height: 100 }} />}
        <Focus ids={JSON.stringify(focus)} layout={layout} param={param} />
      </ReactFlow>
    </div>
  );
}
