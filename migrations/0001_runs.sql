-- The catalog. docs/storage.md describes every table.

CREATE TABLE projects (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL UNIQUE,
  create_time timestamptz NOT NULL DEFAULT now()
);

-- In uploads and imports, expire_time is null exactly while a run points at the row.
CREATE TABLE uploads (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project text NOT NULL,
  request_id text NOT NULL,
  request bytea NOT NULL,
  expire_time timestamptz,
  UNIQUE (project, request_id)
);
CREATE INDEX ON uploads (expire_time) WHERE expire_time IS NOT NULL;

CREATE TABLE imports (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  expire_time timestamptz
);
CREATE INDEX ON imports (expire_time) WHERE expire_time IS NOT NULL;

CREATE TABLE runs (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects,
  name text NOT NULL,
  fingerprint text NOT NULL,
  upload_id bigint NOT NULL UNIQUE REFERENCES uploads,
  import_id bigint NOT NULL UNIQUE REFERENCES imports,
  test text NOT NULL,
  commit text NOT NULL,
  branch text NOT NULL,
  run_order bigint NOT NULL,
  labels jsonb NOT NULL,
  status text NOT NULL,
  platform text NOT NULL,
  target text NOT NULL,
  span_count bigint NOT NULL,
  warning_count integer NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now(),
  UNIQUE (project_id, name)
);
CREATE INDEX ON runs (project_id, run_order, id);

CREATE TABLE series (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects,
  test text NOT NULL,
  platform text NOT NULL,
  target text NOT NULL,
  metric text COLLATE "C" NOT NULL,
  subject text COLLATE "C" NOT NULL,
  source text NOT NULL,
  -- Of the six columns above, which together can be too long for an index.
  digest bytea NOT NULL,
  UNIQUE (project_id, digest)
);

CREATE TABLE points (
  run_id bigint NOT NULL REFERENCES runs,
  series_id bigint NOT NULL REFERENCES series,
  value double precision NOT NULL,
  quality text NOT NULL,
  caveat text NOT NULL,
  PRIMARY KEY (run_id, series_id)
);
CREATE INDEX ON points (series_id);

-- The bulk. Every query names the first column of the key, and nothing joins these tables to the
-- catalog, so they can be spread over several nodes. Their data is compressed already.

CREATE TABLE file_pieces (
  upload_id bigint NOT NULL,
  file_index integer NOT NULL,
  piece_index integer NOT NULL,
  data bytea NOT NULL,
  PRIMARY KEY (upload_id, file_index, piece_index)
);
ALTER TABLE file_pieces ALTER data SET STORAGE EXTERNAL;

CREATE TABLE chunks (
  import_id bigint NOT NULL,
  kind smallint NOT NULL,
  number integer NOT NULL,
  data bytea NOT NULL,
  PRIMARY KEY (import_id, kind, number)
);
ALTER TABLE chunks ALTER data SET STORAGE EXTERNAL;

CREATE TABLE import_parts (
  import_id bigint NOT NULL,
  kind text NOT NULL,
  data bytea NOT NULL,
  PRIMARY KEY (import_id, kind)
);
ALTER TABLE import_parts ALTER data SET STORAGE EXTERNAL;
