-- Rows are never deleted: while there is none, the server is open to whoever reaches it.
CREATE TABLE tokens (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- The SHA-256 of the secret, which is random, so that no slower hash is needed.
  digest text NOT NULL UNIQUE,
  description text NOT NULL,
  role text NOT NULL,
  -- `projects/P`, or empty for all.
  project text NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now(),
  expire_time timestamptz,
  revoke_time timestamptz
);

-- A pruned run has no file pieces and no chunks.
ALTER TABLE runs ADD pruned boolean NOT NULL DEFAULT false;
CREATE INDEX ON runs (project_id, create_time) WHERE NOT pruned AND NOT pinned;
