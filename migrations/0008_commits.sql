-- The commits that uploads have told of, measured or not. As in uploads, the project may not exist yet.
CREATE TABLE commits (
  project text COLLATE "C" NOT NULL,
  id text COLLATE "C" NOT NULL,
  parents text[] COLLATE "C" NOT NULL,
  commit_time timestamptz NOT NULL,
  PRIMARY KEY (project, id)
);

-- commit_id is the whole hash, however commit spells it. Lists of hashes are separated by spaces.
-- measurement_id is a digest of the files that hold the measurements, and copy_of names an earlier run
-- of another commit that has the same.
ALTER TABLE runs
  ADD commit_id text NOT NULL DEFAULT '',
  ADD commit_parents text NOT NULL DEFAULT '',
  ADD commit_time timestamptz,
  ADD commit_subject text NOT NULL DEFAULT '',
  ADD work_ids text NOT NULL DEFAULT '',
  ADD binary_id text NOT NULL DEFAULT '',
  ADD measurement_id text NOT NULL DEFAULT '',
  ADD copy_of text NOT NULL DEFAULT '';
ALTER TABLE deleted_runs
  ADD commit_id text NOT NULL DEFAULT '',
  ADD commit_parents text NOT NULL DEFAULT '',
  ADD commit_time timestamptz,
  ADD commit_subject text NOT NULL DEFAULT '',
  ADD work_ids text NOT NULL DEFAULT '',
  ADD binary_id text NOT NULL DEFAULT '',
  ADD measurement_id text NOT NULL DEFAULT '',
  ADD copy_of text NOT NULL DEFAULT '';

-- Stored runs take their place in the order of commits as soon as an upload tells of their commit.
UPDATE runs SET commit_id = split_part(commit, '-', 1) WHERE commit ~ '^[0-9a-f]{40}([0-9a-f]{24})?(-dirty)?$';
UPDATE deleted_runs SET commit_id = split_part(commit, '-', 1) WHERE commit ~ '^[0-9a-f]{40}([0-9a-f]{24})?(-dirty)?$';

CREATE INDEX ON runs (project_id, commit_id);
CREATE INDEX ON runs (project_id, measurement_id);
CREATE INDEX ON runs (project_id, test, run_order, id) WHERE review = 'accepted';

CREATE OR REPLACE VIEW reporting.runs AS
SELECT p.name AS project, r.name AS run, test, platform, target, commit, branch, run_order, labels,
       status, pinned, excluded, review, note, job_url, span_count, warning_count, r.create_time,
       commit_time, commit_subject, copy_of
FROM runs r JOIN projects p ON p.id = r.project_id;

CREATE OR REPLACE VIEW reporting.metrics AS
SELECT p.name AS project, r.name AS run, s.test, s.platform, s.target, commit, branch, run_order,
       labels, r.create_time, metric, subject, source, value, quality, caveat,
       status = 'ok' AND NOT excluded AND copy_of = '' AND quality = 'good' AS usable, commit_time
FROM points
  JOIN series s ON s.id = series_id
  JOIN runs r ON r.id = run_id
  JOIN projects p ON p.id = s.project_id;
