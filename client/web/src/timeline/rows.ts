// Lays tracks out as rows, under the groups that their paths form.
import { TrackRole, type Track } from "../gen/fabscope/v1/trace_pb";

export interface Row {
  /** The labels from the top down, joined. */
  key: string;
  label: string;
  depth: number;
  top: number;
  height: number;
  /** A group has none. */
  track?: Track;
  closed?: boolean;
}

// Spans of these overlap as a rule, and need room for lanes.
const TALL_ROLES = [
  TrackRole.KERNEL_ENQUEUE,
  TrackRole.HOST_API,
  TrackRole.USER,
  TrackRole.FUNCTION,
  TrackRole.COUNTER,
];

export const groupsOf = (track: Track): string[] =>
  track.path.slice(0, -1).map((_, depth) => track.path.slice(0, depth + 1).join("/"));

/** `tracks` come depth first. */
export function layOutRows(tracks: Track[], closed: string[]): Row[] {
  const rows: Row[] = [];
  let top = 0;
  const add = (row: Omit<Row, "top">) => {
    rows.push({ ...row, top });
    top += row.height;
  };
  let previous: string[] = [];
  for (const track of tracks) {
    const groups = groupsOf(track);
    const firstClosed = groups.findIndex((key) => closed.includes(key));
    groups.forEach((key, depth) => {
      if (previous[depth] === key || (firstClosed >= 0 && depth > firstClosed)) return;
      add({ key, label: track.path[depth]!, depth, height: 20, closed: depth === firstClosed });
    });
    previous = groups;
    if (firstClosed >= 0) continue;
    add({
      key: track.path.join("/"),
      label: track.path.at(-1) ?? "",
      depth: groups.length,
      height: TALL_ROLES.includes(track.role) ? 32 : 22,
      track,
    });
  }
  return rows;
}

export const rowsBetween = (rows: Row[], top: number, bottom: number): Row[] =>
  rows.filter((row) => row.top + row.height > top && row.top < bottom);
