#!/usr/bin/env bash
# Asks every view of every corpus run. The views must agree with one another, and each setting that
# they advise must work in the run's own release.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"
[[ -n ${FABSCOPE_CORPUS:-} ]] || skip "FABSCOPE_CORPUS does not name a folder of real runs"

# Fails if the settings of a phrase like "a=1 and b=2 under [S]" would have no effect.
check_advice() {
  local release phrase
  release=$(jq -r '.show.environment.toolVersion[:6]' views.json)
  while read -r phrase; do
    grep -qxF "$release $phrase" checked && continue
    echo "$release $phrase" >>checked
    jq -rR 'scan("(.*?) under (\\[\\w+\\])") | .[1], (.[0] | scan("\\w+=\\S+"))' <<<"$phrase" >advised.ini
    fabscope check-ini advised.ini --release "${release:-2025.2}" >verdict || fail "$1: $(cat verdict)"
  done < <(jq -r '[.. | strings | scan("((?:\\w+=\\S+(?: under \\[\\w+\\])?(?: and | or )?)+) in \\w+\\.ini")[0]] | unique[]' views.json)
}

test_EveryViewOfEveryCorpusRunAgrees() {
  serve
  : >checked
  : >figures
  for folder in "$FABSCOPE_CORPUS"/{xrt,aie,npu}/*/ "$FABSCOPE_CORPUS"/builds/vck190-calo-*/; do
    # Some folders hold no run, or several.
    fabscope upload "$folder" --commit '' >/dev/null 2>&1 || continue
    for view in show summary metrics diagram guidance stalls tracks; do
      printf '{"%s": ' $view
      fabscope $view latest --format json 2>/dev/null || echo null
      echo '}'
    done >answers
    jq -s add answers >views.json
    jq -c --arg run "$(basename "$folder")" -f "$scenarios/shared_figures.jq" views.json >>figures
    check_advice "$folder"
  done
  jq -c 'select(.views | map(.value) | max - min > 0.001 * max)' figures >unequal
  [[ ! -s unequal ]] || fail "views disagree: $(cat unequal)"
  # A renamed field must not leave a kind of figure unchecked.
  jq -rs 'map(.figure + "/" + .views[].view) | unique | join(" ")' figures >compared
  for pair in use/{summary,metrics,diagram,guidance} calls/{summary,metrics,diagram,guidance} \
    {host_count,port_count}/{summary,metrics,diagram} {host_kb,port_kb}/{summary,metrics,diagram,guidance} \
    lock_stall/{summary,metrics,stalls} worst_stall/{summary,guidance} enqueues/{summary,metrics}; do
    expect_text compared "$pair"
  done
  (($(wc -l <checked) >= 20)) || fail "too little advice was found: $(cat checked)"
  echo "$(wc -l <figures) figures agree in all views, and $(wc -l <checked) pieces of advice hold."
}

"test_$1"
