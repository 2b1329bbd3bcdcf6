-- A deleted run waits here until it is restored or purged, where no question about runs can see it.
-- It keeps its upload and its import. A column that is added to runs must be added here too.
CREATE TABLE deleted_runs (
  delete_time timestamptz NOT NULL,
  LIKE runs,
  PRIMARY KEY (id),
  FOREIGN KEY (project_id) REFERENCES projects,
  FOREIGN KEY (upload_id) REFERENCES uploads,
  FOREIGN KEY (import_id) REFERENCES imports,
  UNIQUE (upload_id),
  UNIQUE (import_id)
);
CREATE INDEX ON deleted_runs (project_id, name);
CREATE INDEX ON deleted_runs (delete_time);

-- Spelled out, since a series goes with its last point.
CREATE TABLE deleted_points (
  run_id bigint NOT NULL REFERENCES deleted_runs ON DELETE CASCADE,
  metric text NOT NULL,
  subject text NOT NULL,
  value double precision NOT NULL,
  source text NOT NULL,
  quality text NOT NULL,
  caveat text NOT NULL
);
CREATE INDEX ON deleted_points (run_id);
