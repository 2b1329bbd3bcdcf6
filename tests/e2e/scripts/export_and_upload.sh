# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

fabscope upload "$SAMPLES/fir-synthetic" --project p --name r
fabscope export p/r --output trace.json
jq -e .traceEvents trace.json >/dev/null
curl -fsS -G "$HTTP/fabscope.v1.TimelineService/ExportTrace" -d encoding=json \
  --data-urlencode 'message={"run": "projects/p/runs/r"}' | cmp - trace.json

gzip trace.json
fabscope upload trace.json.gz --project p --name again
fabscope export p/r --output spans.csv
without_ids() { bash "$SOURCE/tests/e2e/scripts/without_ids.sh"; }
fabscope export p/again --format csv | without_ids | cmp - <(without_ids <spans.csv)
fabscope upload --metric x=1 --project p --name bare
