// The graph of kernels, with the paths of a diagnosis on it.
import { useMemo, type JSX } from "react";
import { Facts } from "../components/Facts";
import { TextField, useSwitch } from "../components/Fields";
import { Legend } from "../components/Legend";
import { matchesPattern, numberText, tileText, wordOf } from "../format";
import { NodeKind, PortKind, type Graph, type GraphNode } from "../gen/fabscope/v1/array_pb";
import type { Diagnosis } from "../gen/fabscope/v1/stall_pb";
import { GraphView, type Emphasis } from "../graph/GraphView";
import type { Graph as Drawing } from "../graph/layout";
import { COLORS } from "../theme";
import { pushParams, useParam } from "../url";

export const BLOCKED: Emphasis = { name: "blocked", color: COLORS.red };
const HOLDER: Emphasis = { name: "holder", color: COLORS.sky };
const FOUND: Emphasis = { name: "found", color: COLORS.orange };

interface GraphDrawing extends Drawing {
  /** By net. Before placement, the compiler lists each connection twice. */
  arrowOfNet: number[];
}

function textOf({ name, kind, function: code, tile, place }: GraphNode) {
  const lines = [tile ? `tile ${tileText(tile)}` : place ? "" : wordOf(NodeKind, kind)];
  // A core of an MLIR design is named after its functions, which take a line each.
  const [title = name, ...others] = place && code ? code.split(", ", 4) : [name, code];
  return { title, lines: [...others, ...lines].filter(Boolean) };
}

function drawingOf({ nodes, ports, nets }: Graph, onArray: boolean): GraphDrawing {
  const arrowOfEnds = new Map<string, number>();
  const drawn: typeof nets = [];
  const arrowOfNet = nets.map((net) => {
    const ends = `${net.source} ${net.target}`;
    if (!arrowOfEnds.has(ends)) arrowOfEnds.set(ends, drawn.push(net) - 1);
    return arrowOfEnds.get(ends)!;
  });
  const nodeOf = (port: number) => nodes[ports[port]!.node]!.name;
  return {
    boxes: nodes.map((node) => ({
      id: node.name,
      ...textOf(node),
      kind: node.kind === NodeKind.KERNEL ? "unit" : "host",
      place: onArray ? node.place : undefined,
    })),
    arrowOfNet,
    arrows: drawn.map(({ name, source, target, depth }) => {
      const ends = [ports[source]!, ports[target]!];
      const kind = wordOf(PortKind, Math.max(...ends.map((port) => port.kind)));
      const buffers = new Set(ends.flatMap((port) => port.buffers.map((buffer) => buffer.name)));
      return {
        from: nodeOf(source),
        to: nodeOf(target),
        label:
          onArray || ends[0]!.fifo
            ? name + (depth ? `, depth ${depth}` : "")
            : `${name}\n${[...buffers].join(", ") || kind}`.trim(),
      };
    }),
  };
}

interface Emphases {
  boxes: Map<string, Emphasis>;
  arrows: Map<number, Emphasis>;
}

function emphasesOf(
  drawing: GraphDrawing,
  diagnosis: Diagnosis | undefined,
  found: string[],
): Emphases {
  const { stalledPath = [], holderPath = [] } = diagnosis ?? {};
  const emphases: Emphases = { boxes: new Map(), arrows: new Map() };
  drawing.arrows.forEach(({ from, to }, i) => {
    if (found.length === 1 && [from, to].includes(found[0]!)) emphases.arrows.set(i, FOUND);
  });
  for (const { awaited } of [...stalledPath, ...holderPath]) emphases.boxes.set(awaited, HOLDER);
  for (const [path, emphasis] of [
    [holderPath, HOLDER],
    [stalledPath, BLOCKED],
  ] as const) {
    for (const { waiter, net, route } of path) {
      emphases.boxes.set(waiter, emphasis);
      for (const each of net === undefined ? [] : [net, ...route])
        emphases.arrows.set(drawing.arrowOfNet[each]!, emphasis);
    }
  }
  for (const id of found) {
    const { name = "", color = FOUND.color } = emphases.boxes.get(id) ?? {};
    emphases.boxes.set(id, { name: `${name} ${FOUND.name}`, color });
  }
  return emphases;
}

function findBoxes({ boxes, arrows }: Drawing, pattern: string): string[] {
  if (!pattern) return [];
  if (boxes.some(({ id }) => id === pattern)) return [pattern];
  const named = boxes.filter(({ title, lines }) =>
    matchesPattern([title, ...lines].join(" "), pattern),
  );
  if (named.length > 0) return named.map(({ id }) => id);
  const nets = arrows.filter(({ label }) => label.split(/\n|, /).includes(pattern));
  return [...new Set(nets.flatMap(({ from, to }) => [from, to]))];
}

// In a large graph they may lie far off the screen.
function Neighbours({ drawing, id }: { drawing: Drawing; id: string }) {
  const list = (names: string[]) =>
    names.length > 0 &&
    [...new Set(names)].map((name) => (
      <button key={name} className="badge" onClick={() => pushParams({ "graph.find": name })}>
        {name}
      </button>
    ));
  const { arrows } = drawing;
  return (
    <Facts
      facts={[
        ["Reads from", list(arrows.flatMap(({ from, to }) => (to === id ? from : [])))],
        ["Writes to", list(arrows.flatMap(({ from, to }) => (from === id ? to : [])))],
      ]}
    />
  );
}

interface Props {
  graph: Graph;
  diagnosis?: Diagnosis;
  /** The kernel to show while there is no path. */
  fallback?: string;
  tall: boolean;
}

export function WaitGraph({ graph, diagnosis, fallback, tall }: Props): JSX.Element {
  const [[find], [span]] = [useParam("graph.find"), useParam("span")];
  const isPlaced = graph.nodes.every(({ place }) => place);
  const [byFlow, flowSwitch] = useSwitch("graph.flow", "By the flow of data");
  const onArray = isPlaced && !byFlow;
  const drawing = useMemo(() => drawingOf(graph, onArray), [graph, onArray]);
  const found = useMemo(() => findBoxes(drawing, find.trim()), [drawing, find]);
  const { boxes, arrows } = useMemo(
    () => emphasesOf(drawing, diagnosis, found),
    [drawing, diagnosis, found],
  );
  const path = [...(diagnosis?.stalledPath ?? []), ...(diagnosis?.holderPath ?? [])].flatMap(
    ({ waiter, awaited }) => [waiter, awaited],
  );
  const focus = [found, path, fallback ? [fallback] : []].find((ids) => ids.length > 0);
  return (
    <section aria-label="Graph">
      <div className="toolbar">
        <h2>Graph</h2>
        <TextField
          param="graph.find"
          label="Find a kernel"
          invalid={Boolean(find) && found.length === 0}
        />
        {isPlaced && flowSwitch}
        {find && <span role="status">{numberText(found.length)} found</span>}
        {path.length > 0 && (
          <Legend
            entries={[
              [BLOCKED.color, "blocked path (solid)"],
              [HOLDER.color, "what it waits for (dashed)"],
            ]}
          />
        )}
      </div>
      <GraphView
        graph={drawing}
        label="Kernels and nets"
        param="graph.view"
        boxes={boxes}
        arrows={arrows}
        focus={focus}
        choice={`${find} ${span} ${onArray}`}
        maxHeight={tall ? "70vh" : "20rem"}
      />
      {found.length === 1 && <Neighbours drawing={drawing} id={found[0]!} />}
    </section>
  );
}
