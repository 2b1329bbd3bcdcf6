import type { Series } from "../gen/fabscope/v1/history_pb";
import { Better } from "../gen/fabscope/v1/policy_pb";
import { Source } from "../gen/fabscope/v1/table_pb";

/** The most prominent, or else one of the user's own that has a direction, or else the first. */
export function firstMetricToShow(known: Series[]): string | undefined {
  const [prominent] = known
    .filter(({ prominence }) => prominence > 0)
    .sort((a, b) => b.prominence - a.prominence);
  const own = known.find(
    ({ source, better }) => source === Source.USER && better !== Better.NEITHER,
  );
  return (prominent ?? own ?? known[0])?.metric;
}
