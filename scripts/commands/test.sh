# shellcheck shell=bash
# shellcheck source=scripts/sanitizers.sh
source scripts/sanitizers.sh

case "$*" in
  "") ;;
  address | thread) test_sanitized "$1"; exit ;;
  packages) source tests/packages/test.sh; exit ;;
  chart) source tests/deploy/chart.sh; exit ;;
  compose) source tests/deploy/compose.sh; exit ;;
  *) fail "./dev test takes nothing, or one of address, thread, packages, chart and compose." ;;
esac

build_cpp all

echo "== C++ tests"
ctest --test-dir "$BUILD" --parallel "$(nproc)" --output-on-failure --no-tests=error

echo "== Java tests"
maven package
collect_java

echo "== The Java tests over gRPC"
scripts/suite.sh "$BUILD" cpu java-grpc

echo "== The Java benchmark, with its shortest turns"
GPUWIRE_BENCH_QUICK=1 GPUWIRE_BENCH_CLIENTS=java GPUWIRE_BENCH_TURN=0 GPUWIRE_BENCH_SETTLE=0 \
  GPUWIRE_LOG_DIR="$SCRATCH" quietly scripts/suite.sh "$BUILD" cpu bench

echo "== The demo on the CPU backend"
scripts/suite.sh "$BUILD" cpu demo

echo "== The Java tests and the demo on a GPU"
for suite in java java-grpc demo; do
  scripts/suite.sh "$BUILD" cuda $suite || [ $? = 77 ]
done

echo "Every test that can run on this machine has passed."
