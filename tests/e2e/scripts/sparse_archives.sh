# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

cp -r "$SAMPLES/frames" in
echo a >in/short.bin
printf '%131072s' y >in/whole.bin
truncate -s 1000000 in/{short,whole,hole}.bin
for format in gnu pax; do
  tar --sparse --format $format -cf $format.tar in
  fabscope upload $format.tar --project p --include '*.bin'
  fabscope download p/latest -o $format
  diff -r in $format
done
