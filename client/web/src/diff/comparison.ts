// What to compare, as the fields of the diff say.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { parseTime } from "../format";
import type { ComparisonSchema } from "../gen/fabscope/v1/diff_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import type { TimeUnit } from "../gen/fabscope/v1/trace_pb";

export type Comparison = MessageInitShape<typeof ComparisonSchema>;
export type Side = "base" | "candidate";

interface Typed {
  offset: string;
  anchor: string;
  map: string;
}

/** The older comes first: by their commits' times if those differ, and else by upload. */
export function olderFirst(first: Run, second: Run): [Run, Run] {
  const [one, other] = [first.git?.time?.seconds, second.git?.time?.seconds];
  const byCommit = one !== undefined && other !== undefined ? one - other : 0n;
  return (byCommit || first.order - second.order) > 0n ? [second, first] : [first, second];
}

// A comma before a digit is part of a tile's name, as in "Tile 0,2".
const BETWEEN_RENAMES = /(?:;|,(?!\d))\s*(?=.*=)/;

/** A field that cannot be read gives a sentence in place of the settings. */
export function readFields(typed: Typed, unit: TimeUnit | undefined): Comparison | string {
  const pairs = typed.map.split(BETWEEN_RENAMES).filter((pair) => pair.trim());
  const names = pairs.map((pair) => pair.split("=").map((name) => name.trim()));
  if (names.some((both) => both.length !== 2 || both.includes("")))
    return "Write each renaming as OLD=NEW, with commas between them.";
  const renames = Object.fromEntries(names as [string, string][]);
  if (unit === undefined) return { renames };
  if (typed.offset.trim()) {
    const offset = parseTime(typed.offset, unit);
    if (offset === undefined)
      return `The offset “${typed.offset}” is no time of these traces. Write one such as -1.5 ms, or 200 cycles for an AI Engine.`;
    return { renames, alignment: { case: "offset", value: BigInt(offset) } };
  }
  const [, name, occurrence] = /^(.+?)(?:#(\d{1,9}))?$/.exec(typed.anchor.trim()) ?? [];
  if (!name) return { renames };
  return {
    renames,
    alignment: { case: "anchor", value: { name, occurrence: Number(occurrence ?? 1) } },
  };
}
