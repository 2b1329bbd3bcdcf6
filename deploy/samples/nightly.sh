#!/usr/bin/env bash
# Uploads six weeks of a synthetic project: a regression in `fft`, a drift in `beamformer`, a build
# that grew last night, and a sweep. Running it again adds nothing.
#   deploy/samples/nightly.sh PROJECT
set -euo pipefail
project=${1:?name a project}
fabscope=${FABSCOPE_BIN:+$FABSCOPE_BIN/}fabscope

# One line for each upload: its name, test, commit, and further options.
awk 'function noise(size) { seed = (seed * 16807) % 2147483647; return 1 + size * (seed / 2147483647 - 0.5) }
BEGIN {
  seed = 42
  for (night = 1; night <= 42; night++) {
    commit = sprintf("night-%02d", night)
    frame = (night < 33 ? 12 : 14.5) * noise(0.02)
    printf "fft-%02d fft %s --metric frame_ms=%.3f --metric fps=%.1f\n", night, commit, frame, 1000 / frame
    printf "beamformer-%02d beamformer %s --metric latency_us=%.1f\n", night, commit,
      800 * (1 + 0.005 * (night > 10 ? night - 10 : 0)) * noise(0.008)
    if (night % 3 == 0)
      printf "build-%02d build %s --metric area.lut=%d --metric timing.wns_ns=%.3f\n", night, commit,
        (night < 42 ? 41000 : 49000) * noise(0.004), 0.21 * noise(0.3)
  }
  for (unroll = 1; unroll <= 16; unroll *= 2)
    for (banks = 1; banks <= 4; banks *= 2)
      printf "sweep-u%d-b%d sweep night-42 --label unroll=%d --label banks=%d --metric latency_us=%.0f --metric area.lut=%d\n",
        unroll, banks, unroll, banks, 90 + 2400 / (unroll < 3 * banks ? unroll : 3 * banks), 9000 + 2100 * unroll + 2600 * banks
}' | while read -r name test commit options; do
  # shellcheck disable=SC2086 # The options are several words.
  "$fabscope" upload --project "$project" --name "$name" --test "$test" --commit "$commit" --branch main \
    --label data=synthetic $options >/dev/null
done
