-- corrected: its test, branch, labels or platform may differ from its upload's.
-- renames: each [kind, old name, new name] of a kernel or platform, to repeat when it is read again.
ALTER TABLE runs ADD corrected boolean NOT NULL DEFAULT false, ADD renames jsonb NOT NULL DEFAULT '[]';
ALTER TABLE deleted_runs ADD corrected boolean NOT NULL DEFAULT false, ADD renames jsonb NOT NULL DEFAULT '[]';
CREATE INDEX ON runs (project_id, test, commit) WHERE corrected;
