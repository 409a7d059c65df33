# shellcheck shell=bash
# The conformance suites, and the checks of their transcripts. Sourced by suite.sh.

TRANSCRIPTS="${GPUWIRE_LOG_DIR:-$TREE/logs}"
RECORDING="$HERE/../tests/conformance/gpu_statuses.txt"
EXCEPTIONS="$HERE/../tests/conformance/exceptions.txt"

transcript() { echo "$TRANSCRIPTS/$BACKEND-$1.transcript"; }

# run_conformance native|native-again|auto|auto-grpc|wait
run_conformance() {
  local -x GPUWIRE_TRANSCRIPT
  GPUWIRE_TRANSCRIPT="$(transcript "$1")"
  mkdir -p "$TRANSCRIPTS"
  rm -f "$GPUWIRE_TRANSCRIPT"
  case "$1" in
    native*) "$TREE/tests/conformance_test" ;;
    *) GPUWIRE_CALLS="${1%-grpc}" through_gpuwire "$TREE" "$TREE/tests/conformance_test" ;;
  esac
}

# The second run shows where NVIDIA's libraries differ from themselves.
run_natively() {
  local again status=0
  [ "$BACKEND" = cuda ] || fail "NVIDIA's libraries need the cuda backend's machine."
  run_conformance native-again >"$SCRATCH/again.log" 2>&1 &
  again=$!
  run_conformance native || status=1
  wait $again || { status=1 && cat "$SCRATCH/again.log"; }
  return $status
}

record_statuses() {
  [ -z "${GTEST_FILTER:-}" ] || fail "A recording needs every test, so GTEST_FILTER must not be set."
  run_natively || fail "Nothing is recorded, as a test fails on NVIDIA's libraries."
  "$TREE/tests/check_transcripts" record "$(transcript native)" >"$TRANSCRIPTS/gpu_statuses.txt"
  cp "$TRANSCRIPTS/gpu_statuses.txt" "$RECORDING"
  echo "Recorded $(realpath "$RECORDING")."
}

# check TITLE ARGUMENT...: sets FAILED.
check() {
  echo "-- $1"
  "$TREE/tests/check_transcripts" "${@:2}" || FAILED=1
}

check_transcripts() {
  local mode
  FAILED=0
  if [ "$BACKEND" = cuda ]; then
    for mode in auto auto-grpc wait; do
      check "conformance-$mode against NVIDIA's libraries" \
        identical "$(transcript native)" "$(transcript native-again)" "$(transcript $mode)" "$EXCEPTIONS"
    done
  fi
  if [ -n "${GTEST_FILTER:-}" ]; then
    echo "The recording and the functions' cases are not checked, as GTEST_FILTER is set."
    return $FAILED
  fi
  if [ "$BACKEND" = cuda ]; then
    check "NVIDIA's libraries against the recording" statuses "$RECORDING" "$(transcript native)"
  else
    for mode in auto auto-grpc wait; do
      check "conformance-$mode against the GPU's recording" \
        statuses "$RECORDING" "$(transcript $mode)" "$EXCEPTIONS"
    done
  fi
  check "A case for every function" \
    coverage "$TREE/tests/exported.txt" "$RECORDING" "$(transcript auto)" "$EXCEPTIONS"
  return $FAILED
}
