# shellcheck shell=bash disable=SC2034,SC2154 # limits.sh shares the variables.
# A function for each limit, under its name. Given N, it makes a synthetic input of exactly that size
# in the empty folder `in`. It sets `refusal` to words of the expected error, and may change `action`
# from an upload of that folder.

post() { action=(curl -sS --fail-with-body --json @in/body "http://$http/fabscope.v1.$1"); }
ask() { action=(fabscope "$@" --server "$grpc"); }

# trace STRUCTURE MAPPING EVENTS: each is a command that prints its section.
trace() {
  {
    printf 'HEADER\nVTF File Version,1.1\nVTF File Type,0\nResolution,ms\n\nSTRUCTURE\n'; eval "$1"
    printf '\nMAPPING\n'; eval "$2"
    printf '\nEVENTS\n'; eval "$3"
    printf '\nDEPENDENCIES\n'
  } >in/trace.csv
}
one_row='echo Dynamic_Row,1,General,'
one_name='echo 1,f'
one_span='echo 1,0,1,1,USER_RANGE,1; echo 2,1,2,1,USER_RANGE,1'

# Of one metric in 100 runs. Uploads would take far longer. No importer read these runs, so they
# have no revisions; with the default ones, a refresh would replace their figures.
figures() {
  sql "TRUNCATE projects, uploads, imports RESTART IDENTITY CASCADE; TRUNCATE file_pieces, chunks, import_parts;
    INSERT INTO projects (name) VALUES ('p');
    INSERT INTO uploads (project, request_id, request) SELECT 'p', n, '' FROM generate_series(1, 100) n;
    INSERT INTO imports (expire_time) SELECT NULL FROM generate_series(1, 100);
    INSERT INTO runs (project_id, name, fingerprint, upload_id, import_id, test, commit, branch, run_order,
                      labels, status, platform, target, span_count, warning_count, revisions)
    SELECT 1, 'r' || n, n, n, n, 't', n, '', n, '{}', 'ok', '', '', 0, 0, '' FROM generate_series(1, 100) n;
    INSERT INTO series (project_id, test, platform, target, metric, subject, source, digest)
    SELECT 1, 't', '', '', 'a_ms', n, 'user', sha256(n::text::bytea) FROM generate_series(0, $1 / 100) n;
    SET session_replication_role = replica;
    INSERT INTO points SELECT n % 100 + 1, n / 100 + 1, 40, 'good', '' FROM generate_series(0, $1 - 1) n;
    ANALYZE" 2>/dev/null
}

request_bytes() {
  printf '{}%*s' "$(($1 - 2))" '' >in/body
  post RunService/ListProjects
  refusal='request is too large'
}
upload_bytes() {
  printf '{"parent": "projects/p", "requestId": "u", "files": [{"path": "a", "sizeBytes": %d}]}' "$1" >in/body
  post UploadService/CreateUpload
  refusal='past the limit'
}
files_per_run() {
  cp "$samples/frames/summary.csv" in
  seq -f 'in/%.0f.bin' 2 "$1" | xargs touch
  action+=(--include '*.bin')
  refusal='files, and the limit'
}
whole_file_bytes() {
  cp "$samples"/frames/{summary.csv,xrt.ini} in
  local used
  used=$(wc -c <in/xrt.ini)
  head -c "$(($1 - used))" < <(yes '# padding') >>in/xrt.ini
  refusal='may be at most'
}
program_bytes() {
  cp "$samples"/firmware/* in
  truncate -s "$1" in/firmware.elf
  refusal='program may be at most'
}
# Padded with records of basic blocks, which take 5 bytes and 8 for each block.
gmon_bytes() {
  cp "$samples"/firmware/* in
  local used
  used=$(wc -c <in/gmon.out)
  perl -e '$left = shift() - 5; until ($left % 8 == 0) { print pack "CV", 2, 0; $left -= 5 }
           print pack "CV", 2, $left / 8' "$(($1 - used))" >>in/gmon.out
  truncate -s "$1" in/gmon.out
  refusal='profile may be at most'
}
# The sample's histogram, and its last call many times.
call_sites() {
  cp "$samples/firmware/firmware.elf" in
  perl -0777 -ne 'BEGIN { $n = shift } print substr($_, 0, 53 + 2 * unpack "x29 V"), substr($_, -13) x $n' \
    "$1" "$samples/firmware/gmon.out" >in/gmon.out
  refusal='call sites'
}
line_bytes() {
  trace "$one_row" "printf '1,%0$(($1 - 2))d\n' 0" "$one_span"
  refusal='line is longer'
}
# A table counts one row and one column more than it has.
reported_cells() {
  { printf 'Profile Summary\n\nReadings\nName,Low,High,\n'; seq -f 'r%.0f,1,2,' 2 "$((($1 + 3) / 4))"; } >in/summary.csv
  refusal='cells'
}
names() {
  trace "$one_row" "seq $1 | sed 's/.*/&,f&/'" "$one_span"
  refusal='at most [0-9]* names'
}
name_bytes() {
  trace "$one_row" "$one_name; head -c $(($1 - 1)) /dev/zero | tr '\\0' x | fold -w 1000 | awk '{ print NR + 1 \",\" \$0 }'" "$one_span"
  refusal='names, of'
}
tracks() {
  trace "seq $1 | sed 's/.*/Dynamic_Row,&,Row &,/'" "$one_name" "$one_span"
  refusal='more than [0-9]* tracks'
}
# The host's clock is always there.
clocks() {
  jq -nc --argjson n "$1" '[range(1; $n) | {ph: "M", name: "thread_name", pid: 1, tid: .,
      args: {track: {path: ["t\(.)"]}, clock: {name: "c\(.)", kind: "CLOCK_KIND_CYCLES"}}}]
    + [{ph: "X", name: "f", pid: 1, tid: 1, ts: 1, dur: 1}] | {traceEvents: .}' >in/trace.json
  refusal='clocks'
}
nesting() {
  trace "seq -f Group_Start,g%.0f $1; $one_row" "$one_name" "$one_span"
  refusal='nested more than'
}
open_spans() {
  trace "$one_row" "$one_name" "seq $1 | sed 's/.*/&,0,&,1,USER_RANGE,1/'"
  refusal='open at once'
}
diff_spans() {
  fabscope-bench generate "$1" 1 0 >in/trace.csv
  "${action[@]}" --name "r$1" >/dev/null
  ask diff "p/r$1" "p/r$1"
  refusal='spans'
}
path_spans() {
  # A round has eight spans. One call more makes the queue, and the rest are added here.
  fabscope-bench host $((($1 - 1) / 8)) in
  seq $((($1 - 1) % 8)) | awk '{ printf "%d,0,%d.0,1,OPENCL_API_CALL,1\n%d,%d,%d.5,1,OPENCL_API_CALL,1\n", 1e9 + 2 * $1, $1, 1e9 + 2 * $1 + 1, 1e9 + 2 * $1, $1 }' >calls
  sed -i '/^EVENTS/r calls' in/opencl_trace.csv
  "${action[@]}" --name "path$1" >/dev/null
  ask critical-path "p/path$1"
  refusal='limit path_spans'
}
history_runs() {
  figures 100
  printf '{"parent": "projects/p", "metric": "a_ms", "scope": {"maxRuns": %d}}' "$1" >in/body
  post HistoryService/GetHistory
  refusal='a history has up to'
}
history_points() {
  figures "$1"
  ask history --project p --metric a_ms --format json
  refusal='figures'
}
history_figures() {
  figures "$1"
  ask changes --project p
  refusal='figures'
}
policy_entries() {
  fabscope upload --project p --metric a=1 --server "$grpc" >/dev/null
  mapfile -t words < <(seq -f '--expect=t%.0f' "$1")
  ask policy --project p "${words[@]}"
  refusal='expected tests, and the limit'
}
labels_per_run() {
  mapfile -t words < <(seq -f '--label=k%.0f=v' "$1")
  ask upload --project p --metric a=1 "${words[@]}"
  refusal='labels, and the limit'
}
user_metrics_per_run() {
  mapfile -t words < <(seq -f '--metric=m%.0f=1' "$1")
  ask upload --project p "${words[@]}"
  refusal='metrics, and the limit'
}
text_bytes() {
  ask upload --project p --metric a=1 --branch "$(printf "%0$1d" 0)"
  refusal='branch is longer than'
}
filter_terms() {
  fabscope upload --project p --metric a=1 --server "$grpc" >/dev/null
  ask runs --project p --filter "$(seq -s ' AND ' -f 'order != %.0f' "$1")"
  refusal='filter'
}
