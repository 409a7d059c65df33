#!/usr/bin/env bash
# suite.sh TREE BACKEND SUITE: runs one suite against a real server, for ctest, ./dev and the bundle.
# SUITE-grpc is SUITE with GPUWIRE_TRANSPORT=grpc. Otherwise the clients choose their transport.
# Exits with 77 if BACKEND is cuda and there is no usable GPU, unless GPUWIRE_REQUIRE_DEVICE is 1.
set -euo pipefail
HERE="$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=scripts/common.sh
source "$HERE/common.sh"
# shellcheck source=scripts/benchmark.sh
source "$HERE/benchmark.sh"
TREE="$(realpath "$1")"
BACKEND="$2"
# shellcheck source=scripts/conformance.sh
source "$HERE/conformance.sh"

# Most of a test's time on a GPU goes into starting contexts, so several run at once.
run_in_shards() {
  local shards=$((($(nproc) + 2) / 3)) shard status=0 children=()
  for ((shard = 0; shard < shards; shard++)); do
    GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$shard "$1" >"$SCRATCH/shard-$shard" 2>&1 &
    children+=($!)
  done
  for shard in "${!children[@]}"; do
    wait "${children[shard]}" || status=1
    cat "$SCRATCH/shard-$shard"
  done
  return $status
}

run_suite() {
  case "$1" in
    conformance-native) run_natively ;;
    conformance-auto) run_conformance "auto${GPUWIRE_TRANSPORT:+-grpc}" ;;
    conformance-wait) GPUWIRE_TRANSPORT=grpc run_conformance wait ;;
    transcripts) check_transcripts ;;
    record) record_statuses ;;
    client | protocol) run_in_shards "$TREE/tests/$1_test" ;;
    java) run_java_tests "$TREE" "$BACKEND" ;;
    example) "$TREE/examples/multiply" | grep -F "= [19 22; 43 50] on the $BACKEND backend" ;;
    demo) run_digits_demo "$TREE" ;;
    bench) run_benchmark "$TREE" "$BACKEND" ;;
    *) fail "There is no suite called $1." ;;
  esac
}

if ! start_server "$TREE" "$BACKEND"; then
  [[ "$BACKEND" == cuda && "${GPUWIRE_REQUIRE_DEVICE:-}" != 1 ]] || fail "$REFUSAL"
  echo "Skipped, as there is no usable GPU: $REFUSAL"
  exit 77
fi
# These start servers of their own.
[[ "${3%-grpc}" != @(client|protocol|java) ]] || { stop_server && unset GPUWIRE_SERVER; }
export GPUWIRE_REQUIRE_DEVICE=1 GPUWIRE_TEST_BACKEND="$BACKEND" GTEST_BRIEF=1
unset GPUWIRE_TRANSPORT
[[ "$3" != *-grpc ]] || export GPUWIRE_TRANSPORT=grpc
run_suite "${3%-grpc}"
