# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

trap release EXIT
fabscope-bench generate 100000 1 0 >t.csv
hold imports
fabscope upload t.csv --project p --timeout 3 --retries 0 && exit 1
release
counted 'method="FinishUpload",outcome="cancelled"'
