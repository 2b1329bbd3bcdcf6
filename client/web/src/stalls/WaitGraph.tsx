// The graph of kernels, with the paths of a diagnosis on it.
import { useMemo, type JSX } from "react";
import { TextField } from "../components/Fields";
import { Legend } from "../components/Legend";
import { matchesPattern, tileText, wordOf } from "../format";
import { NodeKind, PortKind, type Graph } from "../gen/fabscope/v1/array_pb";
import type { Diagnosis } from "../gen/fabscope/v1/stall_pb";
import { GraphView, type Emphasis } from "../graph/GraphView";
import type { Graph as Drawing } from "../graph/layout";
import { COLORS } from "../theme";
import { useParam } from "../url";

export const BLOCKED: Emphasis = { name: "blocked", color: COLORS.red };
const HOLDER: Emphasis = { name: "holder", color: COLORS.sky };

function drawingOf({ nodes, ports, nets }: Graph): Drawing {
  const nodeOf = (port: number) => nodes[ports[port]!.node]!.name;
  return {
    boxes: nodes.map(({ name, kind, function: code, tile }) => ({
      id: name,
      title: name,
      lines: [code, tile ? `tile ${tileText(tile)}` : wordOf(NodeKind, kind)].filter(Boolean),
      kind: kind === NodeKind.KERNEL ? "unit" : "host",
    })),
    arrows: nets.map(({ source, target }) => ({
      from: nodeOf(source),
      to: nodeOf(target),
      label: wordOf(PortKind, Math.max(ports[source]!.kind, ports[target]!.kind)),
    })),
  };
}

export function WaitGraph({
  graph,
  diagnosis,
  fallback,
  tall,
}: {
  graph: Graph;
  diagnosis?: Diagnosis;
  /** The kernel to show while there is no path. */
  fallback?: string;
  tall: boolean;
}): JSX.Element {
  const [find] = useParam("graph.find");
  const drawing = useMemo(() => drawingOf(graph), [graph]);
  const [boxes, arrows] = useMemo(() => {
    const emphasised = [new Map<string, Emphasis>(), new Map<number, Emphasis>()] as const;
    const { stalledPath = [], holderPath = [] } = diagnosis ?? {};
    const names = new Set(drawing.boxes.map(({ id }) => id));
    for (const { awaited } of [...stalledPath, ...holderPath])
      if (names.has(awaited)) emphasised[0].set(awaited, HOLDER);
    for (const [path, emphasis] of [
      [holderPath, HOLDER],
      [stalledPath, BLOCKED],
    ] as const) {
      for (const { waiter, net } of path) {
        if (names.has(waiter)) emphasised[0].set(waiter, emphasis);
        if (net !== undefined) emphasised[1].set(net, emphasis);
      }
    }
    return emphasised;
  }, [drawing, diagnosis]);
  const exact = drawing.boxes.filter(({ id }) => id === find);
  const found =
    exact.length > 0
      ? exact
      : drawing.boxes.filter(
          ({ title, lines }) => find && matchesPattern([title, ...lines].join(" "), find),
        );
  const path = [...(diagnosis?.stalledPath ?? []), ...(diagnosis?.holderPath ?? [])].flatMap(
    ({ waiter, awaited }) => [waiter, awaited],
  );
  const focus = [found.map(({ id }) => id), path, fallback ? [fallback] : []].find(
    (ids) => ids.length > 0,
  );
  return (
    <section aria-label="Graph">
      <div className="toolbar">
        <h2>Graph</h2>
        <TextField
          param="graph.find"
          label="Find a kernel"
          invalid={Boolean(find) && found.length === 0}
        />
        {boxes.size > 0 && (
          <Legend
            entries={[
              [BLOCKED.color, "blocked path (solid)"],
              [HOLDER.color, "path of the holder or awaited kernel (dashed)"],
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
        maxHeight={tall ? "70vh" : "22rem"}
      />
    </section>
  );
}
