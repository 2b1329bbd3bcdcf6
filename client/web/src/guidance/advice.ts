// The results of the rules, grouped and put into words.
import { counted, durationText } from "../format";
import { RuleOutcome, type RuleResult } from "../gen/fabscope/v1/guidance_pb";

export type Advice = [RuleResult, ...RuleResult[]];

/** The results that are not met, rule by rule, in the server's ranking. */
export function adviceOf(results: RuleResult[]): Advice[] {
  const byRule = new Map<string, Advice>();
  for (const result of results) {
    if (result.outcome !== RuleOutcome.NOT_MET) continue;
    if (!byRule.get(result.rule)?.push(result)) byRule.set(result.rule, [result]);
  }
  return [...byRule.values()];
}

/** Such as "2 rules not met, 5 met, 30 without data". */
export function tallyText(results: RuleResult[]): string {
  // A rule's gravest result comes first.
  const outcomes = [
    ...new Map(results.toReversed().map(({ rule, outcome }) => [rule, outcome])).values(),
  ];
  const count = (outcome: RuleOutcome) => outcomes.filter((each) => each === outcome).length;
  return `${counted(count(RuleOutcome.NOT_MET), "rule")} not met, ${count(RuleOutcome.MET)} met, ${count(RuleOutcome.NO_DATA)} without data`;
}

export const gainText = ({ maxGainMs }: RuleResult): string =>
  maxGainMs ? `up to ${durationText(1e6 * maxGainMs)} to win` : "";
