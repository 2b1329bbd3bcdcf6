-- The token that made this one: 0 for create-admin-token, and null where it was not recorded.
ALTER TABLE tokens ADD maker_id bigint;
UPDATE tokens SET maker_id = 0 WHERE id = (SELECT min(id) FROM tokens);
