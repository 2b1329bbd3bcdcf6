// The results of the rules, grouped and put into words.
import { counted, durationText } from "../format";
import { RuleOutcome, type RuleResult } from "../gen/fabscope/v1/guidance_pb";

export type Advice = [RuleResult, ...RuleResult[]];

export function groupedBy(results: RuleResult[], keyOf: (result: RuleResult) => string): Advice[] {
  const groups = new Map<string, Advice>();
  for (const result of results) {
    if (!groups.get(keyOf(result))?.push(result)) groups.set(keyOf(result), [result]);
  }
  return [...groups.values()];
}

/** The results that are not met, an item for each cause, in the server's ranking. */
export const adviceOf = (results: RuleResult[]): Advice[] =>
  groupedBy(
    results.filter(({ outcome }) => outcome === RuleOutcome.NOT_MET),
    ({ cause, rule }) => cause || rule,
  );

/** Such as "2 rules not met, 5 met, 30 without data". */
export function tallyText(results: RuleResult[]): string {
  // A rule's gravest result comes first.
  const outcomes = [
    ...new Map(results.toReversed().map(({ rule, outcome }) => [rule, outcome])).values(),
  ];
  const count = (outcome: RuleOutcome) => outcomes.filter((each) => each === outcome).length;
  return `${counted(count(RuleOutcome.NOT_MET), "rule")} not met, ${count(RuleOutcome.MET)} met, ${count(RuleOutcome.NO_DATA)} without data`;
}

export function gainText(advice: Advice): string {
  const gains = advice.flatMap(({ maxGainMs }) => maxGainMs ?? []);
  if (gains.length === 0) return "";
  const most = Math.max(...gains);
  return most > 0 ? `up to ${durationText(1e6 * most)} to win` : "nothing to win in this run";
}
