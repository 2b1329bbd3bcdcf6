# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

cp -r "$SAMPLES/frames" run
head -c 40M /dev/urandom >run/big.bin
fabscope upload run --include '*.bin' --project p --name r

connect() {
  exec {socket}<>"/dev/tcp/${1%:*}/${1#*:}"
  printf %b "$2" >&"$socket"
}
web=${HTTP#http://}
for _ in {1..100}; do
  connect "$FABSCOPE_SERVER" ''
  connect "$FABSCOPE_SERVER" 'PRI * HTTP/2.0\r\n'
  connect "$web" ''
  connect "$web" 'POST /fabscope.v1.RunService/ListProjects HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900\r\n\r\n{'
done
message=$(jq -rn '{run: "projects/p/runs/r", path: "big.bin"} | @uri')
for _ in {1..8}; do
  connect "$web" "GET /fabscope.v1.RunService/DownloadFile?message=$message HTTP/1.1\r\nHost: localhost\r\n\r\n"
done
counted 'fabscope_running_calls 8'

fabscope upload "$SAMPLES/frames" --project p --name s --timeout 50
fabscope diff p/r p/s --timeout 50
list_projects --fail --max-time 50
counted 'fabscope_running_calls 8'
