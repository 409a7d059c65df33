# shellcheck shell=bash
# shellcheck source=scripts/benchmark.sh
source scripts/benchmark.sh

build_cpp "${SERVER_TARGETS[@]}" "${CLIENT_TARGETS[@]}" sgemm_bench
build_java
start_best_server "$BUILD"
echo
run_benchmark "$BUILD" "$BACKEND"
