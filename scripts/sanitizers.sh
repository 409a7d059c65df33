# shellcheck shell=bash
# The C++ tests with a sanitizer in the tests, the clients, the gateway and the workers. Sourced after
# building.sh.

# test_sanitized address|thread
test_sanitized() {
  local sanitizers=thread status=0 options
  [ "$1" = thread ] || sanitizers=address,undefined
  BUILD="$(dirname "$BUILD")/$1"
  configure_once -DGPUWIRE_SANITIZER=$sanitizers
  # A test may expect a process to die, so reports go to files. A confined worker can write here.
  REPORTS="$(mktemp -d /dev/shm/gpuwire-reports-XXXXXX)"
  AT_EXIT+=("rm -rf $REPORTS")
  options="log_path=$REPORTS/report:allocator_may_return_null=1"
  # Protobuf's library fills repeated fields without telling ASan. Some tests watch how memory grows.
  export ASAN_OPTIONS="$options:detect_container_overflow=0:quarantine_size_mb=16" UBSAN_OPTIONS="$options:print_stacktrace=1"
  # A test compares with NVIDIA's NVRTC, and OpenSSL keeps state for each of gRPC's threads.
  printf 'leak:%s\n' libnvrtc.so libcrypto.so >"$SCRATCH/leaks"
  export LSAN_OPTIONS="suppressions=$SCRATCH/leaks:print_suppressions=0"
  # Both sides of the race are inside gRPC, whose locks TSan cannot see. It also leaves threads unjoined.
  printf '%s\n' race:GracefulGoaway thread:libgpr.so >"$REPORTS/.races"
  export TSAN_OPTIONS="$options:suppressions=$REPORTS/.races:atexit_sleep_ms=0:ignore_noninstrumented_modules=1"
  "run_with_$1" || status=1
  if [ -n "$(ls "$REPORTS")" ]; then
    cat "$REPORTS"/*
    fail "A sanitizer has made the reports above."
  fi
  [ $status = 0 ] || fail "A test has failed, with no report from a sanitizer."
  echo "The tests have passed, with no report from a sanitizer."
}

run_with_address() {
  build_cpp all
  ctest --test-dir "$BUILD" --parallel "$(nproc)" --output-on-failure --no-tests=error -E '^cuda\.'
}

run_with_thread() {
  local suite status=0
  build_cpp client_test protocol_test
  for suite in protocol client client-grpc; do
    scripts/suite.sh "$BUILD" cpu $suite || status=1
  done
  return $status
}
