// The policy as text fields, and back. Lists have an entry on each line.
import { create } from "@bufbuild/protobuf";
import { wordOf } from "../format";
import {
  Better,
  BudgetSchema,
  MetricSettingSchema,
  type Budget,
  type MetricSetting,
  type Policy,
} from "../gen/fabscope/v1/policy_pb";
import { boundText, parseBound, parseMetric } from "../metricNames";

interface PolicyField {
  label: string;
  hint: string;
  isList?: boolean;
  show: (policy: Policy) => string;
  /** Throws if the text cannot be read. */
  read: (text: string) => Partial<Policy>;
}

const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

function numberOf(text: string, what: string): number {
  if (Number(text) >= 0) return Number(text);
  throw new Error(`“${text}” is no number of ${what}.`);
}

// An empty subject is not the same as none.
const withSubject = ({ metric, subject }: Budget | MetricSetting) =>
  subject === undefined ? metric : `${metric}[${subject}]`;

const budgetLine = (budget: Budget) =>
  boundText({ ...budget, metric: withSubject(budget), subject: "" }) +
  (budget.test && ` for ${budget.test}`);

function readBudget(line: string): Budget {
  const [, text = line, test] = /^(.*?[<>]=?\s*[-+.\de]+)\s+for\s+(.+)$/.exec(line) ?? [];
  const bound = parseBound(text);
  if (bound) return create(BudgetSchema, { ...bound, test });
  throw new Error(`“${line}” is no budget. Write one such as: cu.total_ms[fft_1] < 40 for fft`);
}

function settingLine(setting: MetricSetting): string {
  const { better, gated, minEffectPct } = setting;
  const words = [
    wordOf(Better, better),
    gated !== undefined && (gated ? "gated" : "not gated"),
    minEffectPct !== undefined && `${minEffectPct}%`,
  ];
  return `${withSubject(setting)}: ${words.filter(Boolean).join(", ")}`;
}

function readSetting(line: string): MetricSetting {
  const colon = line.lastIndexOf(":");
  const setting = create(
    MetricSettingSchema,
    parseMetric(line.slice(0, Math.max(colon, 0)).trim()),
  );
  for (const word of linesOf(line.slice(colon + 1).replaceAll(",", "\n"))) {
    const better = [Better.LOWER, Better.HIGHER, Better.NEITHER].find(
      (way) => wordOf(Better, way) === word,
    );
    if (better) setting.better = better;
    else if (word === "gated" || word === "not gated") setting.gated = word === "gated";
    else if (word.endsWith("%")) setting.minEffectPct = numberOf(word.slice(0, -1), "percent");
    else throw new Error(`“${line}” is no setting. Write one such as: fps: higher, gated, 5%`);
  }
  return setting;
}

const textField = (
  key: "baseBranch" | "repositoryUrl",
  label: string,
  hint: string,
): PolicyField => ({
  label,
  hint,
  show: (policy) => policy[key],
  read: (text) => ({ [key]: text.trim() }),
});

const listField = (
  key: "seriesLabels" | "expectedTests" | "statusFigures",
  label: string,
  hint: string,
): PolicyField => ({
  label,
  hint,
  isList: true,
  show: (policy) => policy[key].join("\n"),
  read: (text) => ({ [key]: linesOf(text) }),
});

export const POLICY_FIELDS: PolicyField[] = [
  textField("baseBranch", "Base branch", "main, master or the first that ran"),
  textField("repositoryUrl", "Repository's web page", "https://example.com/team/radar"),
  {
    label: "Hours until a test is overdue",
    hint: "by its rhythm; 0 for never",
    show: ({ overdueHours }) => String(overdueHours ?? ""),
    read: (text) => ({ overdueHours: text.trim() ? numberOf(text, "hours") : undefined }),
  },
  {
    label: "Days until a run's files and spans are dropped",
    hint: "never",
    show: ({ keepDays }) => String(keepDays || ""),
    read: (text) => ({ keepDays: Math.ceil(numberOf(text, "days")) }),
  },
  {
    label: "Budgets",
    hint: "cu.total_ms[fft_1] < 40 for fft",
    isList: true,
    show: ({ budgets }) => budgets.map(budgetLine).join("\n"),
    read: (text) => ({ budgets: linesOf(text).map(readBudget) }),
  },
  {
    label: "Settings of metrics",
    hint: "fps: higher, gated, 5%",
    isList: true,
    show: ({ metrics }) => metrics.map(settingLine).join("\n"),
    read: (text) => ({ metrics: linesOf(text).map(readSetting) }),
  },
  listField("statusFigures", "Figures of the status", "cu.total_ms[fft_*]"),
  listField("expectedTests", "Tests that each commit must run", "fft"),
  listField("seriesLabels", "Labels that keep runs apart", "size"),
];
