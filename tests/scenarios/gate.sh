#!/usr/bin/env bash
# The gate and the history as a farm uses them, in real git repositories. The summaries are synthetic.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"
serve
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.com
export GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.com
git init -q -b main repo
cd repo

# The program is the file `design`: a kernel's name, its calls, and the ms of each.
cat >"$work/profile" <<'SCRIPT'
#!/usr/bin/env bash
# Runs the design into the folder `out`, with a noise of up to 0.3 %.
mkdir -p out
echo >>"${0%/*}/serial"
awk -v n="$(wc -l <"${0%/*}/serial")" -v card="${CARD:-u55c_base_3}" '
  BEGIN {
    print "Profile Summary\nMsec since Epoch: " 17000000 + n "00000\nTarget devices: " card "-0\nFlow mode: System Run\n"
    print "Kernel Execution\nKernel,Number Of Enqueues,Total Time (ms),Minimum Time (ms),Average Time (ms),Maximum Time (ms),"
  }
  $2 > 0 {
    ms = $3 * (1 + 0.003 * sin(n * n))
    printf "%s,%d,%f,%f,%f,%f,\n", $1, $2, $2 * ms, 0.98 * ms, ms, 1.02 * ms
  }
  END { print "\nGuidance Parameters\nParameter,Element,Value,\nAPPLICATION_RUN_TIME_MS,all,1000," }' design >out/summary.csv
SCRIPT
chmod +x "$work/profile"

# commit TAG [DESIGN]
commit() {
  [[ -z ${2:-} ]] || echo -e "$2" >design
  touch "$1.txt"
  git add design "$1.txt"
  git commit -qm "Change $1"
  git tag "$1"
}
send() { fabscope upload out --test t --name "$@" >/dev/null; }
measure() { "$work/profile" && send "$@"; }
build() { commit "$@" && measure "$1"; }
# steady PREFIX COUNT [DESIGN]
steady() { for n in $(seq "$2"); do build "$1$n" "${3:-fir 100 1}"; done; }
# request NAME [DESIGN]: a branch from main.
request() { git checkout -qb "pr-$1" main && build "$@"; }
hash_of() { git rev-parse "$1^{commit}"; }

flat() { tr -s ' \n' ' ' >"$work/said"; }
said() { expect_text "$work/said" "$1"; }
said_no() { ! grep -qF -- "$1" "$work/said" || fail "did not expect '$1' in: $(cat "$work/said")"; }
# verdict CODE TEXT [ARGUMENT...]
verdict() {
  local code=0
  fabscope check "${@:3}" >"$work/raw" 2>&1 || code=$?
  flat <"$work/raw"
  ((code == $1)) || fail "expected the exit code $1, but got $code: $(cat "$work/raw")"
  said "$2"
}
changes() { fabscope changes --format json | jq -r "$1"; }
history_of() { fabscope history --metric kernel.total_ms --format json | jq -r '[.points[].run | split("/")[-1]] | join(" ")'; }
first_effect() { fabscope diff "$1" "$2" --format json | jq -r '.findings[0].effect'; }

test_GateFailsWhatVanishedOrDoesOtherWork() {
  build first 'fir 100 1'
  verdict 0 'Not judged'
  steady b 8
  verdict 0 Passed
  request none 'fir 0 0'
  verdict 1 'it vanished'
  request one 'fir 1 1'
  verdict 1 'the work changed: calls 100 to 1, each '
  request cold 'fir 1 11'
  verdict 1 'the work changed'
  request split 'fir 1000 0.5'
  verdict 1 'calls 100 to 1,000'
  request batched 'fir 10 5'
  verdict 0 'calls 100 to 10,'
  request renamed 'fir_v2 100 3'
  verdict 1 'fir_v2 is taken to be fir renamed'
  request only-renamed 'fir_v2 100 1'
  verdict 0 'Passed: no regression in 1 test. '

  for meant in none one; do
    git checkout -q "pr-$meant"
    fabscope accept "$meant"
    verdict 0 "as accepted in $meant"
  done
  git checkout -q main
  git merge -q --no-ff pr-one -m Merge
  measure merged
  verdict 0 'as accepted in one'
  build after
  verdict 0 'Passed: no regression in 1 test. '
  request back 'fir 100 1'
  verdict 1 'calls 1 to 100'
}

test_GateComparesPerCallWhereCountsVaryByNature() {
  for calls in 90 120 104 77 131 98; do build "b$calls" "fir $calls 1"; done
  request more 'fir 200 1'
  verdict 0 Passed
  request slower 'fir 60 1.2'
  verdict 1 'kernel.total_ms[fir] per call'
}

test_GateDiffAndChangesAgreeOnTheDirection() {
  local -A codes effects
  codes=(['fir 100 2']=1 ['fir 100 0.5']=0 ['fir 1 1']=1 ['fir 50 0.5']=1 ['fir 1000 0.5']=1 ['fir 10 5']=0 ['fir 10 10']=0 ['new 100 2']=1)
  effects=(['fir 100 2']=REGRESSION ['fir 100 0.5']=IMPROVEMENT ['new 100 2']=REGRESSION)
  local case=0 design
  for design in "${!codes[@]}"; do
    export FABSCOPE_PROJECT=p$((++case))
    steady "a$case-" 6
    build "b$case" "$design"
    verdict "${codes[$design]}" 't on u55c'
    if [[ ${effects[$design]:-} == IMPROVEMENT ]]; then said improved; else said_no improved; fi
    steady "c$case-" 3 "$design"
    expect_equal "$design $(first_effect "a$case-6" "b$case")" "$design EFFECT_${effects[$design]:-NEUTRAL}"
    expect_equal "$design $(changes '.changes[].effect')" "$design EFFECT_${effects[$design]:-NEUTRAL}"
  done
}

test_GateJudgesAKernelOverAllItsUnits() {
  [[ -n ${FABSCOPE_CORPUS:-} ]] || skip "FABSCOPE_CORPUS does not name the corpus"
  commit one-unit 'mmult 1 1'
  fabscope upload "$FABSCOPE_CORPUS"/xrt/ultra96-mmult-3-* --name one >/dev/null
  commit two-units
  fabscope upload "$FABSCOPE_CORPUS"/xrt/ultra96-mmult-4-* --name two >/dev/null
  verdict 1 'failed cu.total_ms[mmult_fpga] '
  said 'over all its units'
  said_no 'improved cu.'
  expect_equal "$(first_effect one two)" EFFECT_REGRESSION
}

test_GateGivesNoVerdictWhereItCannotSee() {
  steady b 3
  request a
  verdict 2 "no run is on the base branch 'mian', and the test has runs on main" --base-branch mian
  verdict 2 'fabscope pin RUN' --baseline pinned
  verdict 2 'Check --baseline-filter' --baseline-filter 'labels.size = 9'
  verdict 2 '<error message=' --baseline pinned --format junit
  verdict 1 'a baseline is required' --baseline pinned --require-baseline
  commit bare
  fabscope upload --test t --metric x_ms=1 >/dev/null
  verdict 2 'has no profile'

  export CARD=u55c_base_4
  request shell 'fir 100 3'
  verdict 2 'This is t on u55c_base_4, but the test last ran as t on u55c_base_3'
  said 'fabscope accept p/shell'
  measure retried --branch main
  measure retried-again --branch main
  verdict 2 'This is t on u55c_base_4' retried-again
  for run in retried retried-again; do fabscope exclude "$run"; done
  fabscope accept shell
  verdict 0 'accepted as a new start'
  verdict 2 mian --base-branch mian
  git checkout -q main
  git merge -q --no-ff pr-shell -m Merge
  measure merged
  verdict 0 'The baseline is the accepted run shell'
  request worse 'fir 100 6'
  verdict 1 'up to merged'
}

test_GateFailsYesterdaysFiles() {
  steady b 6
  send again
  verdict 0 Passed
  commit broken 'fir 100 5'
  echo '[Debug]' >out/xrt.ini
  send stale 2>&1 | flat
  said 'the run is stale'
  verdict 1 'stale is stale: its measurements are those of b6'
  expect_equal "$(history_of)" 'b1 b2 b3 b4 b5 b6'
  expect_equal "$(sql "SELECT bool_or(usable) FROM reporting.metrics WHERE run = 'stale'")" f
  build next 'fir 100 1'
  verdict 0 'up to again'
  git checkout -q broken
  measure fresh
  verdict 1 '100 calls, each'
  said_no 'is stale'
}

test_AcceptanceCoversItsWorkAndItsMerge() {
  steady b 6
  request meant 'fir 100 2'
  fabscope accept meant
  build more
  verdict 0 'as accepted in meant'
  request other 'fir 100 1.9'
  verdict 1 Failed
  git checkout -qb direct main
  commit direct 'fir 100 1.9'
  measure direct --branch main
  verdict 1 'git does not show that this commit holds that work'
  fabscope exclude direct

  git checkout -q main
  build between
  git merge -q --squash meant
  git commit -qm Squashed
  measure squashed
  verdict 0 'as accepted in meant'
  request later
  verdict 0 'Passed: no regression in 1 test. '
  git checkout -q main
  steady fast 4 'fir 100 1'
  request again 'fir 100 2'
  verdict 1 Failed
}

test_AcceptanceOfATrialMergeCoversTheRealOne() {
  steady b 6
  git checkout -qb topic
  commit work 'fir 100 2'
  git checkout -q --detach main
  git merge -q --no-ff topic -m 'Trial merge'
  measure trial --branch topic
  fabscope accept trial
  git checkout -q main
  build meanwhile
  git merge -q --no-ff topic -m 'Real merge'
  measure real
  verdict 0 'as accepted in trial'
}

test_OldCommitsTakeTheirOwnPlace() {
  for n in 1 2 3 4 5 6; do commit "old$n" 'fir 100 2'; done
  steady new 6
  for n in 5 1 3 2 6 4; do
    git checkout -q "old$n"
    measure "old$n" --branch ''
  done
  git checkout -q new6
  commit aside 'fir 100 2'
  measure aside
  expect_equal "$(history_of)" 'old1 old2 old3 old4 old5 old6 new1 new2 new3 new4 new5 new6'
  expect_equal "$(changes '.changes[] | "\(.effect) \(.commitSubject)"')" 'EFFECT_IMPROVEMENT Change new1'
  request double 'fir 100 2'
  verdict 1 'up to new6 of the ancestor'
  # A branch from before the improvement has not lost it.
  git checkout -qb early old6
  build early
  verdict 0 'up to old6 of the ancestor'
}

test_WhatWasNeverOnMainIsNotItsLevel() {
  steady old 6 'fir 100 2'
  git branch side
  steady new 6
  git checkout -q side
  for n in 1 2 3; do commit "side$n"; done
  git checkout -q main
  git merge -q --no-ff side -m Merge
  git branch -qd side
  measure merged
  for n in 1 2 3; do
    git checkout -q "side$n"
    measure "side$n"
  done
  expect_equal "$(changes '.changes[].effect')" EFFECT_IMPROVEMENT
  git checkout -q main
  echo 'fir 100 2' >design
  for n in 1 2 3; do
    measure "edited$n"
    verdict 1 'up to merged'
    measure "without-git$n" --commit ''
  done
  git checkout -q design
  request double 'fir 100 2'
  verdict 1 'up to merged'
}

test_AcceptanceGoesNoFurtherThanWhatWasAccepted() {
  steady b 6 'fir 100 1\nfft 100 4'
  request meant 'fir 100 2\nfft 100 4'
  fabscope accept meant
  git checkout -q main
  steady c 6 'fir 100 1\nfft 100 1\ncrc 100 1'
  git merge -q --no-ff -X theirs pr-meant -m Merge
  measure merged
  verdict 1 'failed kernel.total_ms[fft]'
  said 'failed kernel.total_ms[crc]'
  said 'accepted kernel.total_ms[fir]'
  build next
  verdict 1 'failed kernel.total_ms[fft]'
}

test_AcceptanceSurvivesARevertALastCommitAndASquash() {
  steady b 6 'fir 100 2'
  build quicker 'fir 100 1'
  fabscope accept quicker
  git checkout -qb undo
  git revert --no-edit quicker >/dev/null
  measure undone
  fabscope accept undone
  build nit
  verdict 0 'as accepted in undone'
  git checkout -q main
  git merge -q --squash undo
  git commit -qm Squashed
  measure squashed
  verdict 0 'as accepted in undone'
}

test_ABranchNameThatIsUsedAgainHasNoAcceptance() {
  steady b 3
  request patch 'fir 100 2'
  fabscope accept patch
  git checkout -q main
  git branch -qD pr-patch
  steady c 11
  git checkout -qb pr-patch
  build unrelated 'fir 100 1.9'
  verdict 1 Failed
}

test_ShallowClonesTellTheirCommitsAndParents() {
  steady b 6
  commit unmeasured
  commit tip 'fir 100 2'
  git clone -q --depth 1 "file://$PWD" ../shallow
  parent=$(hash_of unmeasured)
  time=$(git log -1 --format=%ct)
  cd ../shallow
  measure tip
  expect_equal "$(fabscope show tip --format json | jq -r '.git | "\(.parents[]) \(.time | fromdate) \(.subject)"')" \
    "$parent $time Change tip"
  verdict 1 'up to b6.'
  said 'chosen by time'
}

test_BisectionFindsTheCommitThatNoRunHad() {
  steady b 6
  for n in 1 2 3 4 5; do commit "good$n"; done
  commit culprit 'fir 100 1.5'
  commit bad1
  commit bad2
  steady slow 3 'fir 100 1.5'
  refuses 'web page' fabscope policy --repository-url https://user:secret@example.com/radar
  refuses 'web page' fabscope policy --repository-url 'javascript:alert(1)'
  fabscope policy --repository-url https://example.com/team/radar.git >/dev/null
  expect_equal "$(changes '.changes[].range | "\(.unmeasuredCount) \(.nextCommit) \(.url)"')" \
    "8 $(hash_of good4) https://example.com/team/radar/compare/$(hash_of b6)...$(hash_of slow1)"
  expect_equal "$(fabscope show b6 --format json | jq -r .commitUrl)" "https://example.com/team/radar/commit/$(hash_of b6)"
  verdict 1 "Run next: $(hash_of good4 | cut -c1-10), of 8 commits" slow1
  verdict 128 'no bisection' --bisect

  git bisect start slow1 b6 >/dev/null
  measure crashed --failed
  verdict 125 'crashed failed' --bisect
  fabscope exclude crashed
  git bisect run sh -c "$work/profile && fabscope upload out --test t && fabscope check --bisect" >/dev/null
  expect_equal "$(hash_of refs/bisect/bad)" "$(hash_of culprit)"
  git bisect reset
  expect_equal "$(changes '.changes[] | "\(.commit) \(.range.unmeasuredCount)"')" "$(hash_of culprit) 0"
}

test_ACommitThatBrokeIsNeitherClearedNorRunNext() {
  steady b 6
  commit first
  commit crashed
  fabscope upload --test t --name crashed --failed >/dev/null
  commit last
  steady slow 3 'fir 100 1.5'
  expect_equal "$(changes '.changes[].range | "\(.unmeasuredCount) \(.nextCommit)"')" "3 $(hash_of first)"
  verdict 1 "Run next: $(hash_of first | cut -c1-10), of 3 commits" slow1
  for name in first last; do
    git checkout -q "$name"
    measure "$name" --failed --branch main
  done
  expect_equal "$(changes '.changes[].range | "\(.unmeasuredCount) \(.nextCommit // "")"')" '3 '
  fabscope changes | flat
  said_no 'Change slow1'
  said 'The test broke at 3 commits between'
}

test_ARunThatBrokeEarlyIsNoSecondTest() {
  steady b 2
  commit crashed
  fabscope upload --test t --failed >/dev/null
  expect_equal "$(fabscope status --format json | jq -r .text)" 'Of 1 test in 2 set-ups: 1 failed, 1 passed.'
}

test_ARewrittenBranchLosesItsOldCommits() {
  in_job() { measure "$@" --job-url https://ci.example.com/1; }
  steady b 6
  steady slow 4 'fir 100 2'
  commit queued
  git reset -q --hard b6
  steady own 2
  expect_equal "$(history_of | wc -w)" 12

  git reset -q --hard b6
  for n in 1 2 3; do
    GIT_COMMITTER_DATE=$(date -Rd "+$n minutes") commit "again$n"
    in_job "again$n"
  done
  git checkout -q queued
  in_job queued --branch main
  git checkout -q main
  expect_equal "$(history_of)" 'b1 b2 b3 b4 b5 b6 again1 again2 again3'
  expect_equal "$(changes '.changes | length')" 0
  expect_equal "$(fabscope status --format json | jq -r .text)" 'Of 1 test: 1 passed.'

  # A shallow clone leaves a gap, which shows no rewrite and undoes none.
  commit unmeasured1
  commit unmeasured2
  GIT_COMMITTER_DATE=$(date -Rd '+5 minutes') commit tip
  git clone -q --depth 1 "file://$PWD" ../shallow
  (cd ../shallow && in_job tip)
  expect_equal "$(history_of)" 'b1 b2 b3 b4 b5 b6 again1 again2 again3 tip'
}

test_TrialMergesDoNotReplaceOneAnother() {
  steady b 2
  git branch topic
  for n in 1 2 3; do
    git checkout -q topic
    commit "work$n"
    git checkout -q --detach main
    git merge -q --no-ff topic -m 'Trial merge'
    measure "trial$n" --branch topic --job-url https://ci.example.com/1
  done
  expect_equal "$(fabscope history --metric kernel.total_ms --filter 'branch = topic' --format json | jq '.points | length')" 3
}

test_AShallowMergeDropsNoCommitThatItMayHold() {
  steady b 2
  git branch other
  steady c 2
  commit unmeasured
  git checkout -q other
  GIT_COMMITTER_DATE=$(date -Rd '+1 minute') git merge -q --no-ff main -m Pull
  git clone -q --depth 1 "file://$PWD" ../shallow
  (cd ../shallow && measure pulled --branch main --job-url https://ci.example.com/1)
  expect_equal "$(history_of)" 'b1 b2 c1 c2 pulled'
}

test_ABreakageOnAnotherBoardRulesNoCommitOut() {
  on_board() { commit "${@:2}" && measure "$2" --label "board=$1"; }
  on_board a good 'fir 100 1'
  fabscope policy --series-label board >/dev/null
  commit between
  fabscope upload --test t --failed --label board=b >/dev/null
  on_board a bad 'fir 100 2'
  verdict 1 "Run next: $(hash_of between | cut -c1-10)"
}

test_BisectionStartsFromTheLevelOfItsGoodCommit() {
  steady b 8 'fir 100 2'
  build good 'fir 100 1'
  commit fine
  commit culprit 'fir 100 2'
  commit after
  commit bad
  git bisect start bad good >/dev/null
  git bisect run sh -c "$work/profile && fabscope upload out --test t && fabscope check --bisect" >/dev/null
  expect_equal "$(hash_of refs/bisect/bad)" "$(hash_of culprit)"
}

test_RequestsFromForksAreNeverTheBaseBranch() {
  commit first 'fir 1 1'
  branch_under() { env "$@" fabscope upload --metric a=1 --format json | jq -r .branch; }
  github=(GITHUB_ACTIONS=true GITHUB_SHA=1 GITHUB_REF_NAME=7/merge GITHUB_BASE_REF=release)
  expect_equal "$(branch_under "${github[@]}" GITHUB_HEAD_REF=main)" 7/merge
  expect_equal "$(branch_under "${github[@]}" GITHUB_HEAD_REF=develop)" develop
  echo '{"pull_request": {"head": {"repo": {"full_name": "b/r"}, "user": {"login": "b"}}, "base": {"repo": {"full_name": "a/r"}}}}' >event.json
  github+=(GITHUB_HEAD_REF=develop GITHUB_EVENT_PATH=event.json)
  expect_equal "$(branch_under "${github[@]}")" 7/merge
  expect_equal "$(branch_under "${github[@]}" GITHUB_EVENT_NAME=pull_request_target GITHUB_REF_NAME=main)" b:develop
  expect_equal "$(fabscope show latest --format json | jq -r .commit)" "$(hash_of first)"
  gitlab=(GITLAB_CI=true CI_COMMIT_SHA=2 CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=release)
  expect_equal "$(branch_under "${gitlab[@]}" CI_COMMIT_REF_NAME=main)" merge-requests/7
  expect_equal "$(branch_under "${gitlab[@]}" CI_COMMIT_REF_NAME=develop CI_MERGE_REQUEST_SOURCE_PROJECT_ID=2 CI_MERGE_REQUEST_PROJECT_ID=1)" merge-requests/7
  expect_equal "$(branch_under JENKINS_URL=x GIT_BRANCH=main ghprbPullId=7)" PR-7
}

test_ACreepIsOneDriftAndLeavesTheLimitTight() {
  steady b 10
  for n in $(seq 40); do build "k$n" "fir 100 $(jq -n "pow(1.01; $n)")"; done
  expect_equal "$(changes '.changes[] | [.effect, (.drift.ratePct * 10 | round), (.drift.pointCount / 5 | round), (.shifts[0].changePct / 5 | round)] | join(" ")')" \
    'EFFECT_REGRESSION 10 8 10'
  verdict 0 'In a drift'
  request jump "fir 100 $(jq -n 'pow(1.01; 40) * 1.05')"
  verdict 1 Failed
  fabscope dismiss k40
  git checkout -q main
  build k41 "fir 100 $(jq -n 'pow(1.01; 41)')"
  expect_equal "$(changes '.changes | length')" 0
}

test_ASlowRepeatIsShownInTheVerdict() {
  steady b 6
  request retried 'fir 100 3'
  echo 'fir 100 1' >design
  "$work/profile"
  git checkout -q design
  send normal
  verdict 0 'A slow repeat was past the limit'
  said '1 of 2 past the limit'
  verdict 0 'The commit has 1 other repeat' normal
  request empty 'fir 0 0'
  echo 'fir 100 1' >design
  "$work/profile"
  git checkout -q design
  send full
  verdict 1 'it vanished in one of the repeats'
}

# Runs the snippet's own commands.
job() {
  local lines
  lines=$(grep -E '^ *(rm|make|fabscope) ' "$scenarios/../../deploy/ci/$snippet")
  env "$@" "${variables[@]}" PATH="$work/bin:$PATH" bash -eo pipefail -c "$lines" >"$work/raw" 2>&1
}
job_exits() {
  local code=0
  job "${@:2}" || code=$?
  ((code == $1)) || fail "$snippet: expected the exit code $1, but got $code: $(cat "$work/raw")"
}

# shellcheck disable=SC2317 # The functions of the systems are called by name.
test_TheSnippetOfEachCiSystemGuardsItsBranch() {
  mkdir "$work/bin"
  cat >"$work/bin/make" <<END
#!/bin/sh
[ -n "\$WRITES_NOTHING" ] || { $work/profile && mkdir -p build/run && mv out/summary.csv build/run; }
END
  chmod +x "$work/bin/make"
  on_github() { variables=(GITHUB_ACTIONS=true "GITHUB_SHA=$(hash_of HEAD)" "GITHUB_REF_NAME=$1" BASE_BRANCH=main GITHUB_STEP_SUMMARY=summary.md
    GITHUB_SERVER_URL=https://example.com GITHUB_REPOSITORY=a/b GITHUB_RUN_ID=5); }
  on_gitlab() { variables=(GITLAB_CI=true "CI_COMMIT_SHA=$(hash_of HEAD)" "CI_COMMIT_REF_NAME=$1" CI_DEFAULT_BRANCH=main
    CI_JOB_URL=https://example.com/a/b/actions/runs/5); }
  on_jenkins() { variables=(JENKINS_URL=x "GIT_COMMIT=$(hash_of HEAD)" "GIT_BRANCH=origin/$1" BASE_BRANCH=main
    BUILD_URL=https://example.com/a/b/actions/runs/5); }
  for system in github:github-actions.yml gitlab:gitlab-ci.yml jenkins:Jenkinsfile; do
    snippet=${system#*:} system=${system%:*}
    export FABSCOPE_PROJECT=$system
    for n in 1 2; do
      commit "$system$n" 'fir 100 1'
      "on_$system" main
      job_exits 0
    done
    commit "$system-slow" 'fir 100 2'
    "on_$system" fix/x
    job_exits 1
    expect_equal "$(fabscope show latest --format json | jq -r '"\(.commit) \(.branch) \(.jobUrl)"')" \
      "$(hash_of HEAD) fix/x https://example.com/a/b/actions/runs/5"
    commit "$system-idle" 'fir 100 1'
    "on_$system" fix/x
    job_exits 2 CARD=another
    if [[ $system == github ]]; then expect_text summary.md 'No verdict'; else expect_text fabscope.xml '<error'; fi
    job_exits 2 WRITES_NOTHING=1
  done
}

"test_$1"
