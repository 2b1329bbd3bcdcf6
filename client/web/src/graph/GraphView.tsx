// Draws boxes and arrows with React Flow.
import {
  BaseEdge,
  Controls,
  Handle,
  MarkerType,
  MiniMap,
  Position,
  ReactFlow,
  type EdgeProps,
  type NodeProps,
} from "@xyflow/react";
import { useMemo, type JSX } from "react";
import { clipped } from "../format";
import { COLORS, useTheme } from "../theme";
import { layOutOnArray } from "./arrayLayout";
import { Focus } from "./Focus";
import {
  layOut,
  LINE_HEIGHT,
  MAX_CHARACTERS,
  sizeOf,
  type BoxNode,
  type Graph,
  type RouteEdge,
} from "./layout";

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
  param: string;
  /** Changes when the reader asks for something else, and the view should follow. */
  choice: string;
  maxHeight?: string;
}

function BoxView({ data: { box } }: NodeProps<BoxNode>) {
  return (
    <div className={`box ${box.kind}`} title={box.title}>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <b>{clipped(box.title, MAX_CHARACTERS)}</b>
      {box.lines.map((line, i) => (
        <div key={i}>{clipped(line, MAX_CHARACTERS)}</div>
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
          {clipped(line, MAX_CHARACTERS)}
          {line.length > MAX_CHARACTERS && <title>{line}</title>}
        </text>
      ))}
    </>
  );
}

const NODE_TYPES = { box: BoxView };
const EDGE_TYPES = { route: RouteView };

export function GraphView({
  graph,
  label,
  boxes,
  arrows,
  focus = [],
  param,
  choice,
  maxHeight = "100vh - 11rem",
}: Props): JSX.Element {
  const layout = useMemo(
    () => (graph.boxes.every(({ place }) => place) ? layOutOnArray(graph) : layOut(graph)),
    [graph],
  );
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
        nodesDraggable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        onlyRenderVisibleElements={nodes.length > 100}
      >
        <Controls showInteractive={false} />
        {nodes.length >= 25 && (
          <MiniMap pannable nodeColor={COLORS.grey} style={{ width: 140, height: 100 }} />
        )}
        <Focus ids={JSON.stringify(focus)} nodes={layout.nodes} param={param} choice={choice} />
      </ReactFlow>
    </div>
  );
}
