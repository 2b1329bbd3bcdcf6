# shellcheck shell=bash
# What the fault scripts share: a scratch folder, a server in it, and the audit of its runs.
PATH=${FABSCOPE_BIN:-$(realpath "$(dirname "$0")/../../build/bin")}:$PATH
unset FABSCOPE_DATABASE FABSCOPE_SPOOL FABSCOPE_TOKEN
work=$(mktemp -d)
cd "$work" || exit
trap 'touch stop; kill "$server" 2>/dev/null || true; wait; umount --quiet data 2>/dev/null || true; rm -rf "$work"' EXIT

# On a free port, since another program may have taken the last one.
start_server() { start_server_at 127.0.0.1:0; }
start_server_at() {
  exec {announcement}< <(exec "${server_program:-fabscope-server}" --data-dir data --grpc "$1" --http 127.0.0.1:0 2>>server.log)
  server=$!
  read -r -u "$announcement" _ grpc http || { tail server.log >&2; exit 1; }
  exec {announcement}<&-
  grpc=${grpc#grpc=} http=${http#http=}
}
sql() { psql -XAtq -v ON_ERROR_STOP=1 -h "$work/data/postgres" -p 5432 -U fabscope postgres -c "$1"; }
upload() { fabscope upload trace.csv --server "$grpc" --project p --commit '' --metric fps=30 --name "$@"; }

# store_reference SPANS
store_reference() {
  fabscope-bench generate "$1" 1 0 >trace.csv
  upload reference >/dev/null
}

# Fails if a run named in the file `acknowledged` is missing, or if one differs from the reference.
audit() {
  local lost partial
  fabscope runs --server "$grpc" --project p --format json | jq -r '.runs[].name | split("/")[-1]' | sort >shown
  lost=$(sort acknowledged | comm -23 - shown | wc -l)
  partial=$(sql "
    WITH contents AS (
      SELECT name, (span_count, status,
        (SELECT array_agg(md5(data) ORDER BY file_index, piece_index) FROM file_pieces p WHERE p.upload_id = r.upload_id),
        (SELECT array_agg(md5(data) ORDER BY kind, number) FROM chunks c WHERE c.import_id = r.import_id),
        (SELECT array_agg(kind ORDER BY kind) FROM import_parts i WHERE i.import_id = r.import_id),
        (SELECT array_agg(value ORDER BY series_id) FROM points WHERE run_id = r.id))::text AS content
      FROM runs r)
    SELECT count(*) FROM contents WHERE content != (SELECT content FROM contents WHERE name = 'reference')")
  echo "$1: $(wc -l <acknowledged) runs acknowledged, $(($(wc -l <shown) - 1)) shown, $lost lost, $partial partial"
  ((lost == 0 && partial == 0))
}
