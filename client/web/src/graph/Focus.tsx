import { getViewportForBounds, useReactFlow, useStore } from "@xyflow/react";
import { useEffect, useRef } from "react";
import { setParams } from "../url";
import type { BoxNode } from "./layout";

// Below this, the names cannot be read.
const LEAST_READABLE_ZOOM = 0.6;

// Shows the boxes of `ids`, or all. If they do not fit, it shows the first of them and its surroundings.
export function Focus({
  ids,
  layout,
  param,
}: {
  ids: string;
  layout: { nodes: BoxNode[] };
  param: string;
}): null {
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
