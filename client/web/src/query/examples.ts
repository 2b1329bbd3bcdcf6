/** Each is a title and a query that works on any run. */
export const EXAMPLES: [string, string][] = [
  [
    "Time by name",
    `SELECT role, name, unit, count(*) AS calls, sum(duration) AS total,
       percentile(duration, 95) AS p95
FROM spans WHERE counted = 1 AND role != 'counter'
GROUP BY role, name, unit ORDER BY total DESC LIMIT 100`,
  ],
  [
    "The longest spans",
    `SELECT id, track, name, clock, unit, start, duration
FROM spans ORDER BY duration DESC LIMIT 20`,
  ],
  [
    "Transfers by size",
    `SELECT direction, bytes, count(*) AS transfers, 1000.0 * sum(bytes) / sum(duration) AS mb_per_s
FROM transfers GROUP BY direction, bytes ORDER BY transfers DESC LIMIT 100`,
  ],
  [
    "Gaps between kernel runs",
    `SELECT id, compute_unit, clock,
       start - max(end) OVER (PARTITION BY track_id ORDER BY start
                              ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS gap
FROM spans WHERE role = 'cu_execution' ORDER BY gap DESC LIMIT 20`,
  ],
  [
    "Who waited for whom",
    `SELECT span_id, waiter.name, waits_for_id, awaited.name AS waited_for
FROM dependencies
  JOIN spans waiter ON waiter.id = span_id
  JOIN spans awaited ON awaited.id = waits_for_id
LIMIT 100`,
  ],
  ["The summary's tables", "SELECT * FROM summary_tables"],
];
