# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

fabscope upload --project q --metric a=1 --spool spool --retries 0 --ca-file /dev/null \
  --server "grpcs://$FABSCOPE_SERVER" >log 2>&1
admin=$(fabscope-server --data-dir data create-admin-token 2>log)
uploader=$(FABSCOPE_TOKEN=$admin fabscope token create --role upload --project p 2>log)
FABSCOPE_TOKEN=$uploader fabscope upload --project p --metric a=1 --spool spool 2>log | grep -c ^Stored
grep -c 'another token' log
FABSCOPE_TOKEN=${admin}0 fabscope upload --project p --metric a=2 --spool spool >log 2>&1 || echo $?
FABSCOPE_TOKEN=$admin fabscope flush --spool spool --format json | jq '.runs | length'
