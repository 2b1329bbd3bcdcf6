#!/usr/bin/env bash
# Writes the first inputs of request_fuzzer into the given folder.
set -euo pipefail
mkdir -p "$1"
cd "$1"

count=0
# seed VERB TARGET [BODY] [CONTENT_TYPE]
seed() {
  ((++count))
  printf '%s\n' '' '--8<-- request' "$1" "$2" localhost:7411 http://localhost:7411 '' 'a=b; fabscope_7411=c' \
    text/html "${4:-application/json}" identity 5000 "${3:-}" >"$count"
}
call() { seed POST "/fabscope.v1.$1" "${2//$'\n'/}"; }

seed POST /sign-in
seed GET /rules/DDR_BANK_CONNECTIONS
seed POST /fabscope.v1.RunService/GetRun $'\x12\x01a' application/proto
seed POST /fabscope.v1.RunService/DownloadFile '{}' application/connect+json
seed GET '/fabscope.v1.RunService/GetRun?encoding=proto&base64=1&message=CgFh'
for name in projects/p/runs/r http://localhost:1/projects/p/runs/r/timeline 1.5ms 900cycles '[::1]:80'; do
  call RunService/GetRun '{"name": "'"$name"'"}'
done
call RunService/ListRuns '{"parent": "projects/p", "pageSize": 1, "pageToken": "CgFh",
  "filter": "labels.a = \"b\\\"\" AND order >= 1 and create_time < 2026-01-31T18:00:00Z AND status != ok AND test:a"}'
call UploadService/CreateUpload '{"parent": "projects/p", "requestId": "u", "files": [{"path": "a/b", "sizeBytes": 1}],
  "spec": {"runId": "r", "order": 1, "metrics": [{"name": "a", "value": 1}], "array": {"clockMhz": 1000}}}'
call StallService/PlanCapture '{"iteration": 100, "iterationCount": 2}'
for window in '{"start": 1, "end": 190000000}' '{"start": 1, "end": 900, "unit": 2}' '{"clock": "host", "start": 1, "unit": 1}' \
  '{"trigger": {"kind": 1, "value": 100, "unit": 1}, "end": 100}' '{"trigger": {"kind": 2, "value": 1}, "start": 1}'; do
  part='"window": '$window', "filter": {"tracks": ["*"], "names": ["*"]}'
  call SummaryService/GetSummary "{$part, \"topCount\": 3, \"source\": 0}"
  call TimelineService/GetTimeline "{$part, \"width\": 10, \"trackIds\": [1]}"
  call StallService/ListStalls "{\"window\": $window, \"minCycles\": 1}"
  call DiffService/CompareRuns "{\"comparison\": {$part, \"offset\": 1, \"offsetUnit\": 1, \"renames\": {\"a\": \"b\"}}}"
  call DiffService/CompareRuns "{\"comparison\": {$part, \"anchor\": {\"name\": \"*\", \"occurrence\": 1}}, \"topCount\": 1}"
  seed GET "/fabscope.v1.TimelineService/ExportTrace?message=$(jq -rn "{$part, format: 2} | @uri")"
done
