#!/usr/bin/env bash
# Imports that begin while pieces arrive, long lists, and what a server keeps between calls.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

# call HTTP_ADDRESS METHOD: the request is on standard input.
call() { curl --silent --json @- "http://$1/fabscope.v1.$2"; }

# On the same database, at `other`.
start_other_server() {
  exec {announced}< <(exec fabscope-server --database "host=$work/data/postgres user=fabscope dbname=postgres" \
    --grpc 127.0.0.1:0 --http 127.0.0.1:0 "$@" 2>>other.log)
  helpers+=($!)
  read -r -u "$announced" _ _ other
  other=${other#http=}
}

# Of three pieces.
create_upload() {
  fabscope-bench generate 70000 1 0 >trace.csv
  split -b 2M -d -a 1 trace.csv piece
  jq -n --argjson size "$(stat -c %s trace.csv)" \
    '{parent: "projects/p", requestId: "u", spec: {runId: "r"}, files: [{path: "trace.csv", sizeBytes: $size}]}' |
    call "$http" UploadService/CreateUpload >created
}
write_piece() {
  base64 -w0 "piece$1" | jq -R --argjson index "$1" '{upload: "projects/p/uploads/u", pieceIndex: $index, plain: .}' |
    call "$http" UploadService/WritePiece >written
  expect_equal "$(cat written)" '{}'
}
finish_early() { call "$1" UploadService/FinishUpload <<<'{"name": "projects/p/uploads/u", "awaitPieces": true}'; }

test_OneServerImportsWhileAnotherTakesThePieces() {
  serve
  start_other_server
  create_upload
  finish_early "$other" >finished &
  local finisher=$!
  await sql_is 'SELECT count(*) FROM imports' 1
  write_piece 2
  write_piece 0
  expect_equal "$(sql 'SELECT count(*) FROM runs')" 0
  write_piece 1
  wait $finisher
  expect_equal "$(jq -r '"\(.run.spanCount) \(.run.files[0].sha256)  trace.csv"' finished)" "70000 $(sha256sum trace.csv)"
}

test_AWaitingImportReadsThePieceThatIsKeptAndNotALaterWrite() {
  serve
  create_upload
  write_piece 1
  finish_early "$http" >finished &
  local finisher=$!
  await sql_is 'SELECT count(*) FROM imports' 1
  tr 1 2 <piece1 >changed
  mv changed piece1
  write_piece 1
  write_piece 0
  write_piece 2
  wait $finisher
  expect_equal "$(jq -r '.run.files[0].sha256' finished)  trace.csv" "$(sha256sum trace.csv)"
}

test_AnImportGivesUpOnASilentSenderWhoCanStillFinish() {
  serve
  create_upload
  write_piece 0
  write_piece 1
  finish_early "$http" >finished
  expect_text finished 'no piece has come for 5 s'
  expect_equal "$(sql 'SELECT count(*) FROM runs')" 0
  write_piece 2
  expect_equal "$(finish_early "$http" | jq -r .run.spanCount)" 70000
}

test_AnImportThatLacksAPieceMakesWayForOthers() {
  FABSCOPE_LIMITS=concurrent_imports=1 serve
  create_upload
  finish_early "$http" >finished &
  local finisher=$!
  await sql_is 'SELECT count(*) FROM imports' 1
  fabscope upload "$samples/frames" --name other
  wait $finisher
  expect_text finished 'other imports wait'
  expect_equal "$(run_names)" other
}

# items METHOD FIELD REQUEST PAGE_SIZE SERVER...: the items of all pages, from each server in turn.
items() {
  local servers=("${@:5}") token='' page
  for ((page = 0; ; ++page)); do
    call "${servers[page % ${#servers[@]}]}" "$1" <<<"${3%\}}, \"pageToken\": \"$token\", \"pageSize\": $4}" >page.json
    cat page.json
    token=$(sed -n 's/.*"nextPageToken": *"\([^"]*\)".*/\1/p' page.json)
    [[ -n $token ]] || break
  done | jq -ec ".$2[]"
}

# A list that fits one page must be the same in many, whether or not a server has seen the page before.
expect_same_in_pages() {
  items "$@" 1000 "$http" >whole
  expect_equal "$(jq -r '.nextPageToken // ""' page.json) $(($(wc -l <whole) > 20))" ' 1'
  local size=$(($(wc -l <whole) / 21))
  items "$@" $size "$http" | cmp whole
  items "$@" $size "$http" "$http" "$http" "$other" | cmp whole
}

test_PagesGoOnWhereTheLastEndedOnAnyServer() {
  serve
  start_other_server --limit cache_bytes=1
  local run='{"run": "projects/p/runs/a"}'
  fabscope-bench generate 900 1 0 30 40 >a.csv
  fabscope-bench generate 900 1 0.1 30 40 >b.csv
  fabscope-bench generate 900 1 0 1 40 >c.csv
  fabscope-bench generate 900 1 0.1 1 40 >d.csv
  mkdir npu program
  fabscope-bench npu 40 npu
  fabscope-bench program 60 program
  for source in {a,b,c,d}.csv npu program; do fabscope upload "$source" --name "${source%.csv}"; done
  expect_same_in_pages TimelineService/ListSpans spans "$run"
  expect_same_in_pages TimelineService/ListSpans spans '{"run": "projects/p/runs/c", "beforeSpan": 800}'
  expect_same_in_pages TimelineService/ListTracks tracks "$run"
  expect_same_in_pages TimelineService/GetTimeline rows "$run"
  expect_same_in_pages RunService/ListMetrics metrics "$run"
  expect_same_in_pages StallService/ListStalls stalls '{"run": "projects/p/runs/npu"}'
  expect_same_in_pages FunctionService/ListCalls rows '{"run": "projects/p/runs/program"}'
  for pair in 'a b' 'c d'; do
    expect_same_in_pages DiffService/ListSpanPairs pairs \
      "{\"comparison\": {\"base\": \"projects/p/runs/${pair% *}\", \"candidate\": \"projects/p/runs/${pair#* }\"}}"
  done
}

test_LongCsvHasOneHeadingAndEverySpanInOrder() {
  serve
  fabscope-bench generate 25000 1 0 120 200 >trace.csv
  fabscope upload trace.csv --name a
  awk -F, '$2 == 0 && $5 == "API_CALL" { print $3 }' trace.csv >starts
  fabscope spans a --limit 0 --format csv | awk -F, 'NR > 1 { printf "%.6f\n", $3 }' | cmp starts
  fabscope pairs a a --limit 0 --format csv | awk -F, 'NR > 1 { printf "%.6f\n", $5 }' | sort -g | cmp starts
  expect_equal "$(fabscope spans a --limit 2500 --format csv | wc -l)" 2501
  expect_equal "$(fabscope timeline a --format csv | awk -F, 'NR > 1 { spans += $7 } END { print spans, NR }')" '25000 25001'
}

test_PruningDropsTheSlicesAndKeepsTheSummary() {
  serve
  local slices="SELECT count(*) FROM import_parts WHERE kind LIKE '%Slices'"
  fabscope-bench generate 200000 1 0 >trace.csv
  fabscope upload trace.csv --name a
  fabscope summary a --no-percentiles >before
  expect_equal "$(sql "$slices")" 1
  sql "UPDATE runs SET create_time = now() - interval '2 days'"
  fabscope prune --keep-days 1
  expect_equal "$(sql "$slices")" 0
  fabscope summary a --no-percentiles | cmp before
  refuses 'was pruned' fabscope summary a --no-percentiles --from 1ms
}

test_ARunOfTheSameNameIsNotAnsweredFromTheOldOne() {
  serve
  local spans
  for spans in 100 200; do
    fabscope-bench generate $spans 1 0 1 2 >trace.csv
    fabscope upload trace.csv --name a
    expect_equal "$(fabscope tracks a --format json | jq -r '.tracks[0].spanCount')" $spans
    # As a restore from an empty backup leaves it.
    sql 'TRUNCATE projects, runs, uploads, imports, file_pieces, chunks, import_parts RESTART IDENTITY CASCADE' 2>/dev/null
  done
}

test_DownloadReturnsTheFilesOfEveryCorpusRun() {
  [[ -n ${FABSCOPE_CORPUS:-} ]] || skip "FABSCOPE_CORPUS does not name a folder of real runs"
  serve
  local folder name
  for folder in "$FABSCOPE_CORPUS"/{aie,builds,npu,xrt}/*/; do
    name=$(basename "$(dirname "$folder")")-$(basename "$folder")
    [[ $name != aie-npu1-not-a-trace ]] || continue
    fabscope upload "$folder" --include '*' --name "$name" >said 2>&1 || fail "$name: $(cat said)"
    fabscope download "$name" -o out >/dev/null
    # An upload unpacks these.
    cp -r --no-preserve=mode "$folder" expected
    find expected -name '*.xz' -exec unxz {} +
    diff -r expected out
    rm -r expected out
  done
}

"test_$1"
