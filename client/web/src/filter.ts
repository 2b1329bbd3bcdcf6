// Writes the `filter` of a list of runs.

export const term = (field: string, value: string, comparison = "="): string =>
  `${field} ${comparison} "${value.replace(/["\\]/g, "\\$&")}"`;

export const allOf = (...terms: string[]): string => terms.filter(Boolean).join(" AND ");
