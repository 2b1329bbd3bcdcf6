-- Every review of a run, oldest first, each as the JSON of a ReviewRecord.
ALTER TABLE runs ADD reviews jsonb NOT NULL DEFAULT '[]';
ALTER TABLE deleted_runs ADD reviews jsonb NOT NULL DEFAULT '[]';

-- A run had one note. Where it has another mark too, nothing tells whose it was, so both keep it.
UPDATE runs SET
  reviews = jsonb_build_array(jsonb_build_object('number', 1, 'review', 'REVIEW_' || upper(review), 'reason', note)),
  note = CASE WHEN pinned OR excluded THEN note ELSE '' END
WHERE review != '';
UPDATE deleted_runs SET
  reviews = jsonb_build_array(jsonb_build_object('number', 1, 'review', 'REVIEW_' || upper(review), 'reason', note)),
  note = CASE WHEN pinned OR excluded THEN note ELSE '' END
WHERE review != '';

CREATE OR REPLACE VIEW reporting.runs AS
SELECT p.name AS project, r.name AS run, test, platform, target, commit, branch, run_order, labels,
       status, pinned, excluded, review,
       CASE WHEN note = '' AND review != '' THEN coalesce(reviews -> -1 ->> 'reason', '') ELSE note END AS note,
       job_url, span_count, warning_count, r.create_time, commit_time, commit_subject, copy_of
FROM runs r JOIN projects p ON p.id = r.project_id;
