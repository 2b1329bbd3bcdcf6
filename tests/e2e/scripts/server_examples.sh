# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

export HOME=$PWD
for command in '' $(fabscope-server --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z-]\+\).*/\1/p'); do
  example=$(fabscope-server ${command:+"$command"} --help | grep "^  fabscope-server .*$command")
  eval "$example --list-limits" >limits
  echo "$example"
done
