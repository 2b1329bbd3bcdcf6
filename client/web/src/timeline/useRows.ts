// The rows of a timeline, as the address filters and folds them.
import { useEffect, useMemo, useRef, type RefObject } from "react";
import { matchesPattern } from "../format";
import { setParams, useParams } from "../url";
import { groupsOf, layOutRows, type Row } from "./rows";
import type { Trace } from "./trace";

interface Rows {
  rows: Row[];
  closed: string[];
  setClosed: (keys: string[]) => void;
}

export function useRows(trace: Trace, prefix: string): Rows {
  const params = useParams();
  const pattern = params.get(`${prefix}tracks`) ?? "";
  const closedText = JSON.stringify(params.getAll(`${prefix}closed`));
  return useMemo(() => {
    const closed = JSON.parse(closedText) as string[];
    const tracks = trace.tracks.filter((track) => matchesPattern(track.path.join("/"), pattern));
    return {
      rows: layOutRows(tracks, closed),
      closed,
      setClosed: (keys) => setParams({ [`${prefix}closed`]: keys }),
    };
  }, [trace, pattern, closedText, prefix]);
}

interface Subject {
  /** Another key is another subject. */
  key: string;
  track: number;
}

/** Opens a new subject's groups and scrolls to its row, once. A link with a layout of its own keeps it. */
export function useRowInSight(
  subject: Subject | undefined,
  trace: Trace,
  { rows, closed, setClosed }: Rows,
  labelsRef: RefObject<HTMLElement | null>,
  scrollTo: (top: number) => void,
  prefix: string,
): void {
  const params = useParams();
  const hasSubject = [...params.keys()].some((name) => /(^|\.)(span|spot)$/.test(name));
  const keepsLayout = useRef(
    hasSubject && ["scroll", "closed"].some((name) => params.has(prefix + name)),
  );
  const revealed = useRef<string>(undefined);
  const { key, track: trackId } = subject ?? {};
  useEffect(() => {
    const track = trace.tracks.find(({ id }) => id === trackId);
    if (!track || revealed.current === key) return;
    if (keepsLayout.current) {
      keepsLayout.current = false;
      revealed.current = key;
      return;
    }
    const row = rows.find((each) => each.track === track);
    if (!row) return setClosed(closed.filter((group) => !groupsOf(track).includes(group)));
    revealed.current = key;
    const { scrollTop, clientHeight } = labelsRef.current!;
    const isSeen = row.top >= scrollTop && row.top + row.height <= scrollTop + clientHeight;
    if (!isSeen) scrollTo(row.top - clientHeight / 2);
  }, [key, trackId, rows, trace, closed, setClosed, labelsRef, scrollTo]);
}
