-- The revisions of the code that read a run, as `FAMILY=NUMBER ...`. Release 0.1.0 did not record
-- which families a run used, so its runs depend on all.
ALTER TABLE runs ADD revisions text NOT NULL DEFAULT 'aie=1 chrome=1 core=1 gprof=1 unread=4 xrt=1';
ALTER TABLE deleted_runs ADD revisions text NOT NULL DEFAULT 'aie=1 chrome=1 core=1 gprof=1 unread=4 xrt=1';

-- The runs that wait to be read again, and those that could not be.
CREATE TABLE refreshes (
  run_id bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
  -- The sum of the revisions of the server that asked. A server with less leaves the run alone.
  goal integer NOT NULL,
  -- Somebody waits for it.
  urgent boolean NOT NULL DEFAULT false,
  -- Until then a server is reading it. That server keeps moving the time.
  claim_end_time timestamptz NOT NULL DEFAULT '-infinity',
  -- Claims that were never given back, as when the server died.
  tries integer NOT NULL DEFAULT 0,
  failure text NOT NULL DEFAULT ''
);
CREATE INDEX ON refreshes (urgent, run_id) WHERE failure = '';
