#!/usr/bin/env bash
# Writes the folder of this version beside this script: a database with a run of every kind, a spool,
# the facts that they show, and an image of the API. Needs buf, and the build of tests/run.sh.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/releases/facts.sh
source "$(dirname "$0")/facts.sh"
release=$releases/$(fabscope --version | grep -oP '[\d.]+$')
[[ ! -e $release ]] || { echo "$release is released, and never changes. Raise the version." >&2; exit 2; }
keep() { fabscope upload --commit '' --name "$@" >/dev/null; }

# Only while the release is frozen. A server that checks it may call no private address.
export FABSCOPE_ALLOW_WEBHOOK_HOSTS=127.0.0.1
serve
FABSCOPE_TOKEN=$(fabscope-server --data-dir data create-admin-token)
export FABSCOPE_TOKEN

# For each format, the largest input of a unit test that makes a run and in which the file is not stale.
FABSCOPE_FUZZ_SEEDS=$work/seeds ctest --test-dir "$root/build" --label-regex unit --exclude-regex CheckRatesTest --quiet
for folder in seeds/*; do
  format=${folder#seeds/}
  [[ $format != @(chunk|options) ]] || continue
  for seed in $(find "$folder" -type f -printf '%s %p\n' | sort -rn | cut -d' ' -f2); do
    rm -rf input && fabscope-bench unpack "$seed" input
    fabscope upload input/* --commit '' --test "$format" --name "$format" --format json >run.json 2>/dev/null || continue
    jq -e --arg format "$format" 'any(.files[]; .format == $format and .use != "FILE_USE_STALE")' run.json >/dev/null && continue 2
    fabscope delete "kept/$format" >/dev/null
  done
  echo "No input makes a run of the format $format."
done

cp -r "$root/deploy/samples" .
keep fir samples/fir-synthetic --test fir --label board=u50 --job-url https://ci.example.com/7 --metric 'gain[left]=2.5'
keep frames samples/frames --failed --platform bench
keep firmware samples/firmware
keep hang samples/hang-synthetic --aie-clock 1250 --delay time=2ms
keep pruned samples/fir-synthetic
fabscope-bench vcd 64 20 20000 0 >steady.vcd
keep steady steady.vcd samples/hang-synthetic/compiler_report.json
# Enough spans for tiles, and enough bytes for two pieces.
jq -nc '[range(40000) | {ph: "X", pid: 1, tid: 1, name: "step\(. % 3)", ts: (. * 10), dur: 7}]' >tiled.json
keep tiled tiled.json
# Enough for slices and an index of names, in lines that are kept in columns.
awk 'BEGIN {
  print "HEADER\nVTF File Version,1.1\nResolution,ms\n\nSTRUCTURE\nGroup_Start,OpenCL Host Trace\nGroup_Start,OpenCL API Calls"
  print "Dynamic_Row,1,General,\nGroup_End,OpenCL API Calls\nGroup_End,OpenCL Host Trace\n\nMAPPING\n1,clFinish\n2,clFlush\n\nEVENTS"
  for (i = 1; i < 680000; i += 2) {
    name = i % 4 == 1 ? 1 : 2
    printf "%d,0,%d.5,1,API_CALL,%d\n%d,%d,%d.25,1,API_CALL,%d\n", i, i, name, i + 1, i, i + 1, name
  }
  print "\nDEPENDENCIES"
}' >sliced.csv
keep sliced sliced.csv
[[ $(sql "SELECT (SELECT count(*) > 0 FROM import_parts WHERE kind LIKE '%.Slices') AND
  (SELECT count(*) > 0 FROM chunks WHERE kind = 3) AND
  (SELECT count(*) > 0 FROM file_pieces WHERE substring(data FOR 3) = 'FSC')") == t ]]
git init --quiet --initial-branch main checkout
for build in fir-build-before-synthetic fir-build-synthetic; do
  git -C checkout -c user.name=Test -c user.email=test@example.com commit --quiet --allow-empty --message "$build"
  (cd checkout && fabscope upload "../samples/$build" --test fir-build --name "$build" >/dev/null)
done
keep deleted samples/frames --test deleted
for n in {1..12}; do
  fabscope upload --test encode --name "r$n" --commit "c$n" --branch main --metric "frame_ms=$((n > 6 ? 46 : 40)).$((n % 3))" >/dev/null
done
{
  fabscope accept kept/r7 --note 'Twice the taps'
  fabscope dismiss kept/r2
  fabscope pin kept/r3
  fabscope exclude kept/r4
  sql "UPDATE runs SET create_time = create_time - interval '2 days' WHERE name = 'pruned'"
  fabscope prune --keep-days 1
  fabscope policy --budget 'frame_ms < 50' --test encode
  fabscope policy --expect encode --base-branch main --keep-days 36500
  fabscope policy --metric 'cu.total_ms[fir_*]' --min-effect 5
  fabscope rules CU_STALLS --threshold 20
  fabscope rules CU_UTIL --mute
  fabscope token create --role read --project kept --description revoked --expire-days 30
  fabscope token revoke 2
  fabscope edit kept/frames --label edited=yes
  fabscope delete kept/deleted
  fabscope webhook add --url http://127.0.0.1:9/ --event hung_run
} >/dev/null
kill "$server" && wait "$server"
keep spooled samples/frames --label farm=7 --spool spool --retries 0
serve

mkdir frozen
tar -czf frozen/spool.tar.gz --owner=0 --group=0 --numeric-owner spool
pg_dump --host "$work/data/postgres" --port 5432 --username fabscope --format custom postgres >frozen/database.dump
echo "$FABSCOPE_TOKEN" >frozen/test-token
facts | sort -u | xz >frozen/facts.xz
buf build "$root/proto" --exclude-source-info --output frozen/api.binpb
mv frozen "$release"
