import { useOnViewportChange, useReactFlow, useStore, type Viewport } from "@xyflow/react";
import { useEffect, useRef } from "react";
import { setParams, useParam } from "../url";
import type { BoxNode } from "./layout";
import { openingView } from "./opening";

interface Props {
  /** A list of the boxes to show, as JSON. */
  ids: string;
  nodes: BoxNode[];
  /** Where a view that was moved by hand is kept. */
  param: string;
  /** What the reader has chosen. A new choice gives up the view that was moved by hand. */
  choice: string;
}

const textOf = ({ x, y, zoom }: Viewport) => `${Math.round(x)}_${Math.round(y)}_${zoom.toFixed(3)}`;

export function Focus({ ids, nodes, param, choice }: Props): null {
  const { setViewport } = useReactFlow();
  const [width, height] = [useStore((state) => state.width), useStore((state) => state.height)];
  const [linked] = useParam(param);
  const shown = useRef<string>(undefined);
  useOnViewportChange({
    onEnd: (view) => {
      if (shown.current === undefined || textOf(view) === shown.current) return;
      shown.current = textOf(view);
      setParams({ [param]: shown.current });
    },
  });
  const last = useRef({ choice, linked });
  useEffect(() => {
    const isGivenUp =
      linked !== "" && last.current.choice !== choice && last.current.linked === linked;
    last.current = { choice, linked };
    if (isGivenUp) return setParams({ [param]: null });
    if (width === 0 || nodes.length === 0 || linked === shown.current) return;
    const [x = NaN, y = NaN, zoom = NaN] = linked.split("_").map(Number);
    const chosen = (JSON.parse(ids) as string[]).flatMap((id) =>
      nodes.filter((node) => node.id === id),
    );
    const view =
      Number.isFinite(x + y) && zoom > 0
        ? { x, y, zoom }
        : openingView(nodes, chosen, width, height);
    shown.current = textOf(view);
    void setViewport(view);
  }, [ids, nodes, param, choice, linked, width, height, setViewport]);
  return null;
}
