import { useCallback, useLayoutEffect, useRef, type RefObject } from "react";
import { setParams } from "../url";
import { SETTLE_MS, type Viewport } from "./viewport";

/**
 * Scrolls the element as far as the viewport's other timelines are scrolled, and keeps its position in
 * `param`. Returns a function that scrolls it alone, since a span's partner may lie in another row.
 */
export function useLinkedScroll(
  ref: RefObject<HTMLElement | null>,
  viewport: Viewport,
  param: string,
): (top: number) => void {
  // The position that the other timelines know of.
  const shared = useRef(0);
  const scrollAlone = useCallback(
    (top: number) => {
      ref.current!.scrollTop = top;
      shared.current = ref.current!.scrollTop;
    },
    [ref],
  );
  useLayoutEffect(() => {
    const element = ref.current!;
    scrollAlone(Number(new URLSearchParams(location.search).get(param)) || 0);
    let followed = viewport.scrolled;
    let timer: number | undefined;
    const onScroll = () => {
      followed += element.scrollTop - shared.current;
      shared.current = element.scrollTop;
      viewport.update({ scrolled: followed });
      clearTimeout(timer);
      timer = window.setTimeout(
        () => setParams({ [param]: Math.round(shared.current) }),
        SETTLE_MS,
      );
    };
    element.addEventListener("scroll", onScroll);
    const unsubscribe = viewport.subscribe(() => {
      if (followed !== viewport.scrolled)
        scrollAlone(element.scrollTop + viewport.scrolled - followed);
      followed = viewport.scrolled;
    });
    return () => {
      element.removeEventListener("scroll", onScroll);
      unsubscribe();
      clearTimeout(timer);
    };
  }, [ref, viewport, param, scrollAlone]);
  return scrollAlone;
}
