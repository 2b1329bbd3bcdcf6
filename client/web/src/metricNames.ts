// Metrics and bounds as people write them, in the forms that the commands take.
import { Operator } from "./gen/fabscope/v1/guidance_pb";

interface MetricName {
  metric: string;
  subject?: string;
}

export interface Bound extends MetricName {
  metIf: Operator;
  limit: number;
}

const SIGNS = new Map([
  ["<", Operator.BELOW],
  ["<=", Operator.AT_MOST],
  [">", Operator.ABOVE],
  [">=", Operator.AT_LEAST],
]);

/** `cu.total_ms[fir_1]`, or `fps`. */
export const metricText = ({ metric, subject }: MetricName): string =>
  subject ? `${metric}[${subject}]` : metric;

export function parseMetric(text: string): MetricName {
  const [, metric, subject] = /^([^[]*)\[(.*)\]$/s.exec(text) ?? [];
  return metric === undefined ? { metric: text } : { metric, subject };
}

export function boundText(bound: Bound): string {
  const [sign] = [...SIGNS].find(([, operator]) => operator === bound.metIf) ?? ["?"];
  return `${metricText(bound)} ${sign} ${bound.limit}`;
}

export function parseBound(text: string): Bound | undefined {
  const [, name, sign, limit] = /^(.+?)\s*([<>]=?)\s*([^\s<>]+)$/.exec(text.trim()) ?? [];
  const metIf = SIGNS.get(sign ?? "");
  if (!name || !metIf || !Number.isFinite(Number(limit))) return undefined;
  return { ...parseMetric(name), metIf, limit: Number(limit) };
}
