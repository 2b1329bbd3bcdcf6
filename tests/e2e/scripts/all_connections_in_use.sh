# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

trap release EXIT
hold uploads
for n in 1 2; do fabscope upload --metric "a=$n" --project p >/dev/null 2>&1 & done
blocked 2
fabscope export p/r --output trace.json 2>log &
client=$!
counted 'method="ExportTrace",outcome="busy"} 3'
curl -s "$HTTP/readyz"
release
wait "$client"
wait
jq -e .traceEvents trace.json >/dev/null
