#!/usr/bin/env bash
# Who may use a server, and where tokens may go.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

# as_account UID COMMAND...
as_account() { HOME=/ setpriv --reuid="$1" --regid="$1" --clear-groups "${@:2}"; }
http_status_as() {
  as_account "$1" curl -s --noproxy '*' -w '\n%{http_code}' "${@:2}" -H 'content-type: application/json' \
    -d '{}' "http://$http/fabscope.v1.RunService/ListProjects" | tee answer | tail -1
}
make_admin_token() { fabscope-server --data-dir data create-admin-token 2>/dev/null; }

test_AnotherAccountIsRefusedOnBothPorts() {
  ((EUID == 0)) || skip "only root can act as other accounts"
  local owner=1 stranger=2
  cp "$(command -v fabscope)" "$(command -v fabscope-server)" .
  chmod 755 .
  install -d -o $owner data
  for host in 127.0.0.1 '[::1]'; do
    [[ $host != '[::1]' ]] || grep -q ' lo$' /proc/net/if_inet6 || continue
    exec {announcement}< <(exec setpriv --reuid=$owner --regid=$owner --clear-groups \
      ./fabscope-server --data-dir data --grpc "$host:0" --http "$host:0" 2>>server.log)
    server=$!
    read -r -u "$announcement" _ grpc http
    export FABSCOPE_SERVER=${grpc#grpc=}
    http=${http#http=}
    for account in $owner 0; do
      as_account "$account" ./fabscope upload --metric fps=1 --name kept --commit ''
      expect_equal "$(http_status_as "$account")" 200
    done
    refuses create-admin-token as_account $stranger ./fabscope delete p/kept
    expect_equal "$(http_status_as $stranger)" 401
    expect_text answer create-admin-token
    expect_equal "$(http_status_as $stranger -H 'fabscope-owner: 1')" 401
    expect_equal "$(run_names)" kept
    kill "$server"
    wait "$server"
  done

  secret=$(as_account $owner ./fabscope-server --data-dir data create-admin-token 2>/dev/null)
  serve
  FABSCOPE_TOKEN=$secret as_account $stranger ./fabscope delete p/kept
}

# 0.0.0.0 is no loopback address, and yet it leads to this machine.
test_TokenIsNotSentInClearBeyondLoopback() {
  serve
  start_relay
  FABSCOPE_TOKEN=$(make_admin_token)
  export FABSCOPE_TOKEN
  local distant=0.0.0.0:${relay#*:}
  export no_proxy=0.0.0.0
  refuses --allow-plaintext fabscope projects --server "$distant"
  refuses --allow-plaintext fabscope upload "$samples/frames" --server "$distant" --spool spool
  refuses --allow-plaintext fabscope flush --server "$distant" --spool spool
  [[ ! -s relayed ]] || fail "the relay was reached"
  fabscope projects --server "localhost:${relay#*:}"
  fabscope flush --server "$distant" --spool spool --allow-plaintext
  expect_equal "$(sql 'SELECT count(*) FROM runs')" 1
}

test_NetworkIsServedWithoutTlsOnlyOnRequest() {
  make_admin_token >/dev/null
  refuses --tls-cert timeout 20 fabscope-server --data-dir data --grpc 0.0.0.0:0 --http 127.0.0.1:0
  refuses --tls-cert timeout 20 fabscope-server --data-dir data --grpc 127.0.0.1:0 --http 0.0.0.0:0
  FABSCOPE_ALLOW_PLAINTEXT=1 start_server_at 0.0.0.0:0
}

test_RevokingATokenEndsThoseThatItMade() {
  serve
  make_as() { FABSCOPE_TOKEN=$1 fabscope token create --all-projects --role admin 2>/dev/null; }
  first=$(make_admin_token)
  leaked=$(make_as "$first")
  child=$(make_as "$leaked")
  grandchild=$(make_as "$child")
  sibling=$(make_as "$first")
  unrecorded=$(make_as "$first")
  export FABSCOPE_TOKEN=$first

  fabscope token revoke 2 2>told
  for secret in "$leaked" "$child" "$grandchild"; do
    FABSCOPE_TOKEN=$secret refuses 'was revoked' fabscope projects
  done
  expect_text told 'revoked too: 3, 4.'

  fabscope token revoke 1 --keep-made
  export FABSCOPE_TOKEN=$sibling
  sql 'UPDATE tokens SET maker_id = NULL WHERE id = 6'
  fabscope token revoke 5 2>told
  expect_text told 'they stay valid: 6.'
  FABSCOPE_TOKEN=$unrecorded fabscope projects
}

test_EachReviewKeepsItsOwnReasonAndToken() {
  serve
  fabscope upload --metric a=1 --name r --commit '' >/dev/null
  FABSCOPE_TOKEN=$(make_admin_token)
  export FABSCOPE_TOKEN
  other=$(fabscope token create --role admin --all-projects --description 'night shift' --format json | jq -r .secret)
  fabscope pin r --note 'Release 3'
  fabscope dismiss r --note noise
  FABSCOPE_TOKEN=$other fabscope accept r 2>said
  expect_text said 'until now it was dismissed by'
  fabscope delete r >/dev/null
  fabscope restore r >/dev/null
  expect_equal "$(fabscope show r --format json | jq -c '[.note, (.reviews[] | [.review, .reason, .tokenId]), .lastReview.reviewer]')" \
    '["Release 3",["REVIEW_DISMISSED","noise","1"],["REVIEW_ACCEPTED","","2"],"night shift"]'
}

"test_$1"
