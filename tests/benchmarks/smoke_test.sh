#!/usr/bin/env bash
# smoke_test.sh TREE: runs all of the benchmark from C++ on the CPU backend, with the shortest turns.
# Every row must get a figure over both transports, whatever it is.
set -euo pipefail
export GPUWIRE_LOG_DIR="$1/logs/smoke"
GPUWIRE_BENCH_CLIENTS=cpp GPUWIRE_BENCH_ROUNDS=1 GPUWIRE_BENCH_TURN=0 GPUWIRE_BENCH_SETTLE=0 \
  "$(dirname "${BASH_SOURCE[0]}")/../../scripts/suite.sh" "$1" cpu bench
[ "$(grep -cE '\| C\+\+ \|  \| -?[0-9]' "$GPUWIRE_LOG_DIR/bench.md")" = 21 ]
! grep -E 'cannot run|failed' "$GPUWIRE_LOG_DIR/bench.md"
