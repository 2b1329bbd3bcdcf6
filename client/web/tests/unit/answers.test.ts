import { create, fromJson } from "@bufbuild/protobuf";
import { expect, test } from "@playwright/test";
import { functionGrid } from "../../src/functions/functionGrid";
import { RuleOutcome, RuleResultSchema } from "../../src/gen/fabscope/v1/guidance_pb";
import { SeriesSchema } from "../../src/gen/fabscope/v1/history_pb";
import { Better } from "../../src/gen/fabscope/v1/policy_pb";
import { Source, TableSchema } from "../../src/gen/fabscope/v1/table_pb";
import { adviceOf, tallyText } from "../../src/guidance/advice";
import { firstMetricToShow } from "../../src/history/firstMetric";

test("a table of functions starts with the name, and its links need no unit", () => {
  const table = fromJson(TableSchema, {
    columns: [
      { id: "profile" },
      { id: "self_pct", unit: "%" },
      { id: "self_cycles", unit: "cycles" },
      { id: "function" },
    ],
    rows: [["1,2", 80, null, "fir"]],
  });
  const grid = functionGrid({ id: "functions", title: "" }, table, [{ id: 7 }], false);
  expect(grid.columns.map(({ id }) => id)).toEqual(["name", "self_pct", "self"]);
  expect(grid.rows).toEqual([{ id: 7, name: "fir", self_pct: 80, self: undefined }]);
});

test("a rule counts once, by its gravest result", () => {
  const results = (
    [
      ["A", RuleOutcome.NOT_MET],
      ["B", RuleOutcome.NOT_MET],
      ["A", RuleOutcome.NOT_MET],
      ["A", RuleOutcome.MET],
      ["C", RuleOutcome.NO_DATA],
    ] as const
  ).map(([rule, outcome]) => create(RuleResultSchema, { rule, outcome }));
  expect(adviceOf(results).map((advice) => advice.map(({ rule }) => rule).join(""))).toEqual([
    "AA",
    "B",
  ]);
  expect(tallyText(results)).toBe("2 rules not met, 0 met, 1 without data");
});

test("a history opens on the most prominent metric, or else on one of the user's with a direction", () => {
  const known = [
    { metric: "seed", source: Source.USER, better: Better.NEITHER },
    { metric: "fps", source: Source.USER, better: Better.HIGHER },
    { metric: "second", prominence: 1 },
    { metric: "first", prominence: 2 },
  ].map((series) => create(SeriesSchema, series));
  expect([4, 2, 1, 0].map((count) => firstMetricToShow(known.slice(0, count)))).toEqual([
    "first",
    "fps",
    "seed",
    undefined,
  ]);
});
