// Writes the `filter` of a list of runs.
export const term = (field: string, value: string): string =>
  `${field} = "${value.replace(/["\\]/g, "\\$&")}"`;
export const allOf = (...terms: string[]): string => terms.filter(Boolean).join(" AND ");
