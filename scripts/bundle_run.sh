#!/usr/bin/env bash
# The bundle's `run [tests|demo|bench|SUITE]...`, by default the first three. It uses the cuda backend
# unless GPUWIRE_TEST_BACKEND says otherwise, and keeps all output in GPUWIRE_LOG_DIR or logs/.
set -euo pipefail
TREE="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
BACKEND="${GPUWIRE_TEST_BACKEND:-cuda}"
LOGS="${GPUWIRE_LOG_DIR:-$TREE/logs}"
export PATH="$TREE/jre/bin:$PATH" GPUWIRE_REQUIRE_DEVICE=1
mkdir -p "$LOGS"

[ $# -gt 0 ] || set -- tests demo bench
suites=()
for word in "$@"; do
  if [ "$word" = tests ]; then
    [ "$BACKEND" != cuda ] || suites+=(conformance-native)
    suites+=(conformance-{auto,auto-grpc,wait} transcripts client{,-grpc} protocol java{,-grpc} example)
  else
    suites+=("$word")
  fi
done

# count_tests SUITE LOG: the counts in GoogleTest's and JUnit's output. Shards add up. A conformance
# test in a process of its own reports there too, so only the last totals count, and each name once.
count_tests() {
  awk -v suite="$1" '
       /^\[==========\] .* ran\./ && suite ~ /^(conformance|record)/ { passed = skipped = 0 }
       /^\[  PASSED  \] [0-9]/ { passed += $4 }
       /^\[  SKIPPED \] [0-9]/ { skipped += $4 }
       /^\[  FAILED  \] .* ms\)$/ && !seen[$4]++ { failed++ }
       / tests successful / { passed += $2 }
       / tests (skipped|aborted) / { skipped += $2 }
       / tests failed / { failed += $2 }
       END { if (passed + failed) printf "%d passed, %d failed, %d skipped", passed, failed, skipped }' "$2"
}

summary=()
status=0
for suite in "${suites[@]}"; do
  echo "== $suite"
  log="$LOGS/$suite.log"
  started=$SECONDS
  if "$TREE/scripts/suite.sh" "$TREE" "$BACKEND" "$suite" >"$log" 2>&1; then
    verdict=ok
    [[ "$suite" != @(demo|bench|transcripts) ]] || cat "$log"
  else
    verdict=FAILED
    status=1
    tail -n 30 "$log"
    grep -E '^\[  (FAILED|HUNG) ' "$log" || true
  fi
  summary+=("$(printf '%-22s %-7s %4d s  %s' "$suite" $verdict $((SECONDS - started)) "$(count_tests "$suite" "$log")")")
done

echo "== Summary, on the $BACKEND backend (logs in $LOGS)"
printf '%s\n' "${summary[@]}"
exit $status
