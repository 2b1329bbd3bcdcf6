-- Makes a role that can read the reporting views and nothing else. Run it in Fabscope's database, as
-- a user who may create roles, and then give the role a password with `\password fabscope_reader`.
DO $$ BEGIN
  CREATE ROLE fabscope_reader LOGIN;
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;
ALTER ROLE fabscope_reader SET statement_timeout = '60s';
GRANT USAGE ON SCHEMA reporting TO fabscope_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA reporting TO fabscope_reader;
