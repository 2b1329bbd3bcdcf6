# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

# The lock holds a check, and so the only slot, until `release`.
begin_held_check() {
  hold points ACCESS
  (fabscope check p/latest && touch checked) >first.log 2>&1 &
  first=$!
  counted 'fabscope_running_calls 1'
}

fabscope upload --project p --metric a_ms=1
begin_held_check
fabscope history --project p --metric a_ms >second.log &
second=$!
counted 'outcome="busy"'
fabscope runs --project p
release
wait "$first"
wait "$second"
rm checked

# This check goes on only once the test has begun to stop the server.
begin_held_check
is_stopping() { ! curl -sf "$HTTP/readyz"; }
(await is_stopping && release) >ready.log 2>&1 &
