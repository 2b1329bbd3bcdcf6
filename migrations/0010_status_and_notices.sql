-- Each test that has a run. The version changes with its runs and with the project's policy, which
-- tells whether a status or a watch is up to date.
CREATE SEQUENCE test_versions;
CREATE TABLE tests (
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  test text NOT NULL,
  version bigint NOT NULL DEFAULT nextval('test_versions'),
  -- A cache: a ProjectStatus, the version that it is of, and the server's code that made it.
  status bytea,
  status_version bigint,
  status_maker text,
  PRIMARY KEY (project_id, test)
);
INSERT INTO tests (project_id, test) SELECT DISTINCT project_id, test FROM runs;

CREATE FUNCTION renew_tests_of_runs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP != 'DELETE' THEN
    INSERT INTO tests (project_id, test) SELECT DISTINCT project_id, test FROM new_runs
    ON CONFLICT (project_id, test) DO UPDATE SET version = excluded.version;
  END IF;
  IF TG_OP != 'INSERT' THEN
    UPDATE tests SET version = DEFAULT WHERE (project_id, test) IN (SELECT project_id, test FROM old_runs);
    DELETE FROM tests t WHERE (project_id, test) IN (SELECT project_id, test FROM old_runs)
      AND (SELECT 1 FROM runs r WHERE r.project_id = t.project_id AND r.test = t.test LIMIT 1) IS NULL;
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER inserted AFTER INSERT ON runs REFERENCING NEW TABLE AS new_runs
  EXECUTE FUNCTION renew_tests_of_runs();
CREATE TRIGGER updated AFTER UPDATE ON runs REFERENCING OLD TABLE AS old_runs NEW TABLE AS new_runs
  EXECUTE FUNCTION renew_tests_of_runs();
CREATE TRIGGER deleted AFTER DELETE ON runs REFERENCING OLD TABLE AS old_runs
  EXECUTE FUNCTION renew_tests_of_runs();

CREATE FUNCTION renew_tests_of_project() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE tests SET version = DEFAULT WHERE project_id = NEW.project_id;
  RETURN NULL;
END $$;
CREATE TRIGGER changed AFTER INSERT OR UPDATE ON settings FOR EACH ROW
  WHEN (NEW.kind = 'fabscope.v1.Policy') EXECUTE FUNCTION renew_tests_of_project();

CREATE TABLE webhooks (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  url text NOT NULL,
  secret text NOT NULL,
  host text NOT NULL,
  form text NOT NULL,
  -- Separated by spaces.
  events text NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now()
);

-- What a webhook has been told of a test, as a TestWatch. Of several servers that look at one turn,
-- only the first may store its notices.
CREATE TABLE watches (
  webhook_id bigint NOT NULL REFERENCES webhooks ON DELETE CASCADE,
  test text NOT NULL,
  turn bigint NOT NULL DEFAULT 1,
  state bytea NOT NULL DEFAULT '',
  -- It is looked at when the test has another version, or at due_time.
  version bigint NOT NULL DEFAULT 0,
  due_time timestamptz,
  PRIMARY KEY (webhook_id, test)
);

CREATE TABLE deliveries (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  webhook_id bigint NOT NULL REFERENCES webhooks ON DELETE CASCADE,
  event text NOT NULL,
  text text NOT NULL,
  body text NOT NULL,
  state text NOT NULL DEFAULT 'pending',
  tries integer NOT NULL DEFAULT 0,
  result text NOT NULL DEFAULT '',
  create_time timestamptz NOT NULL DEFAULT now(),
  -- While a server is sending it, this is when another may take over.
  next_try_time timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON deliveries (webhook_id, id);
CREATE INDEX ON deliveries (next_try_time) WHERE state = 'pending';
