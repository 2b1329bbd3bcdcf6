-- What a project has set for itself. `kind` names a Protobuf message, and `value` is its JSON.
CREATE TABLE settings (
  project_id bigint NOT NULL REFERENCES projects,
  kind text NOT NULL,
  name text COLLATE "C" NOT NULL,
  value jsonb NOT NULL,
  PRIMARY KEY (project_id, kind, name)
);
