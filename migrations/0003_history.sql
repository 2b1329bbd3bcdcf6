-- What people say about a run, and the indexes of history.
ALTER TABLE runs
  ADD job_url text NOT NULL DEFAULT '',
  ADD pinned boolean NOT NULL DEFAULT false,
  ADD excluded boolean NOT NULL DEFAULT false,
  ADD review text NOT NULL DEFAULT '',
  ADD note text NOT NULL DEFAULT '';
CREATE INDEX ON runs (project_id, test, run_order, id);
CREATE INDEX ON runs (project_id, test, branch);
CREATE INDEX ON runs (project_id, commit text_pattern_ops);
CREATE INDEX ON runs (project_id, run_order, id) WHERE pinned;
CREATE INDEX ON series (project_id, metric, test);

-- The public face of the catalog. docs/dashboards.md describes every column.
CREATE SCHEMA reporting;

CREATE VIEW reporting.runs AS
SELECT p.name AS project, r.name AS run, test, platform, target, commit, branch, run_order, labels,
       status, pinned, excluded, review, note, job_url, span_count, warning_count, r.create_time
FROM runs r JOIN projects p ON p.id = r.project_id;

CREATE VIEW reporting.series AS
SELECT p.name AS project, test, platform, target, metric, subject, source
FROM series s JOIN projects p ON p.id = s.project_id;

CREATE VIEW reporting.metrics AS
SELECT p.name AS project, r.name AS run, s.test, s.platform, s.target, commit, branch, run_order,
       labels, r.create_time, metric, subject, source, value, quality, caveat,
       status = 'ok' AND NOT excluded AND quality = 'good' AS usable
FROM points
  JOIN series s ON s.id = series_id
  JOIN runs r ON r.id = run_id
  JOIN projects p ON p.id = s.project_id;
