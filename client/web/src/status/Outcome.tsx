import type { JSX } from "react";
import { SIGNS, type Tone } from "../components/States";
import { wordOf } from "../format";
import { CheckOutcome } from "../gen/fabscope/v1/check_pb";
import type { TestStatus } from "../gen/fabscope/v1/dashboard_pb";

const TONES: Partial<Record<CheckOutcome, Tone>> = {
  [CheckOutcome.FAILED]: "bad",
  [CheckOutcome.NO_VERDICT]: "warning",
  [CheckOutcome.MISSING]: "warning",
  [CheckOutcome.PASSED]: "good",
  [CheckOutcome.IMPROVED]: "good",
};

export const toneOfOutcome = (outcome: CheckOutcome): Tone => TONES[outcome] ?? "plain";

/** A check passes at a level that has settled, so green also needs every regression reviewed. */
export function toneOfStatus(outcome: CheckOutcome, tests: TestStatus[]): Tone {
  const needsLook = tests.some(
    ({ overdue, openRegressionCount }) => overdue || openRegressionCount > 0,
  );
  return needsLook && outcome !== CheckOutcome.FAILED ? "warning" : toneOfOutcome(outcome);
}

export const outcomeText = (outcome: CheckOutcome): string =>
  outcome === CheckOutcome.SKIPPED ? "not judged" : wordOf(CheckOutcome, outcome);

export function Outcome({ outcome }: { outcome: CheckOutcome }): JSX.Element {
  const tone = toneOfOutcome(outcome);
  return (
    <span className={`badge ${tone}`}>
      <span aria-hidden>{SIGNS[tone]}</span> {outcomeText(outcome)}
    </span>
  );
}
