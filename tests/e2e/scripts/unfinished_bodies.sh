# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

web=${HTTP#http://}
list=/fabscope.v1.RunService/ListProjects
for _ in {1..16}; do
  exec {socket}<>"/dev/tcp/${web%:*}/${web#*:}"
  printf 'POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4000000\r\n\r\n%3995000s' "$list" '' >&"$socket"
done
printf '{%100000s}' '' >large
await says 'other large requests' curl -s --json @large "$HTTP$list"
list_projects --fail
exec {socket}>&-
await curl -sf --json @large "$HTTP$list"
