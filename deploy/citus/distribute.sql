-- Spreads the bulk tables over a Citus cluster's workers; the catalog stays on the coordinator.
-- docs/reference/scaling.md says when to run it. Running it again changes nothing.
SELECT create_distributed_table(name, key)
FROM (VALUES ('file_pieces'::regclass, 'upload_id'), ('chunks', 'import_id'), ('import_parts', 'import_id'))
  AS bulk (name, key)
WHERE name NOT IN (SELECT logicalrelid FROM pg_dist_partition);
