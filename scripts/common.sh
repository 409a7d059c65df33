# shellcheck shell=bash
# Scratch space and servers for the other scripts. This needs no toolchain. A "tree" is a build
# folder, dist/ or an unpacked bundle: all three have the same layout.

SCRATCH="$(mktemp -d)"
SERVER_PID=""
AT_EXIT=(stop_server) # Commands, which run in reverse order.
trap clean_up EXIT

clean_up() {
  local i
  for ((i = ${#AT_EXIT[@]} - 1; i >= 0; i--)); do eval "${AT_EXIT[i]}" >/dev/null 2>&1 || true; done
  rm -rf "$SCRATCH"
}

fail() {
  echo "$*" >&2
  exit 1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  "$@" >"$SCRATCH/quiet.log" 2>&1 && return
  cat "$SCRATCH/quiet.log" >&2
  fail "Failed: $*"
}

# expect WORDS COMMAND...: it must succeed, and print them.
expect() {
  quietly "${@:2}"
  grep -qF -- "$1" "$SCRATCH/quiet.log" || fail "${*:2} did not print \"$1\", but: $(<"$SCRATCH/quiet.log")"
}

# eventually COMMAND...: whether it succeeds within two minutes.
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    [ $SECONDS -lt $deadline ] || return 1
    sleep 0.5
  done
}

# in_background NAME COMMAND...: it runs until the script ends, and writes to $SCRATCH/NAME.log.
in_background() {
  "${@:2}" >"$SCRATCH/$1.log" 2>&1 &
  AT_EXIT+=("kill -KILL $!; wait $!")
}

# start_server TREE BACKEND [FLAG...]: starts gpuwired on a free port and points GPUWIRE_SERVER at it. If the
# server refuses to start, this fails with the reason in REFUSAL.
start_server() {
  local port_file="$SCRATCH/port" tries status=0
  rm -f "$port_file"
  "$1/bin/gpuwired" --backend="$2" --listen=127.0.0.1:0 --drain_time=0s --port_file="$port_file" \
    "${@:3}" 2>"$SCRATCH/server.log" &
  SERVER_PID=$!
  for ((tries = 0; tries < 2400; tries++)); do
    if [ -s "$port_file" ]; then
      GPUWIRE_SERVER="127.0.0.1:$(<"$port_file")"
      export GPUWIRE_SERVER
      return
    fi
    if ! kill -0 "$SERVER_PID" 2>/dev/null; then
      wait "$SERVER_PID" || status=$?
      SERVER_PID=""
      REFUSAL="$(<"$SCRATCH/server.log")"
      [ "$status" = 1 ] || fail "gpuwired ended with status $status. $REFUSAL"
      return 1
    fi
    sleep 0.05
  done
  fail "gpuwired did not start within two minutes. $(<"$SCRATCH/server.log")"
}

stop_server() {
  [ -n "$SERVER_PID" ] || return 0
  kill "$SERVER_PID" 2>/dev/null || true
  wait "$SERVER_PID" || true
  SERVER_PID=""
}

# start_best_server TREE: starts a server on the GPU if it can, else on the CPU, says which and why,
# and sets BACKEND.
start_best_server() {
  BACKEND=cuda
  if start_server "$1" "$BACKEND"; then
    echo "There is a usable GPU, so the server runs with --backend=cuda."
    return
  fi
  echo "There is no usable GPU, so the server runs with --backend=cpu. The cuda backend said:"
  echo "  $REFUSAL"
  BACKEND=cpu
  start_server "$1" "$BACKEND" || fail "$REFUSAL"
}

# through_gpuwire TREE PROGRAM...: runs a program that is linked to NVIDIA's libraries on ours.
through_gpuwire() {
  local compat="$1/lib/compat" loaded
  shift
  loaded="$(LD_LIBRARY_PATH="$compat" LD_TRACE_LOADED_OBJECTS=1 "$1")"
  [[ "$loaded" == *"$compat/libcudart"* ]] || fail "$1 does not load the libraries in $compat."
  LD_LIBRARY_PATH="$compat" "$@"
}

# java_example TREE CLASS ARGUMENT...
java_example() {
  java -cp "$1/java/gpuwire-jcuda-all.jar:$1/examples" "${@:2}"
}

# run_java_tests TREE BACKEND [JUNIT_OPTION...]
run_java_tests() {
  java -Dgpuwire.test.root="$1" -Dgpuwire.test.backend="$2" -cp "$1/tests/java/*" \
    org.junit.platform.console.ConsoleLauncher execute --disable-banner --disable-ansi-colors \
    --details=summary --fail-if-no-tests --scan-classpath "$1/tests/java/gpuwire-jcuda-tests.jar" "${@:3}"
}

run_digits_demo() {
  java_example "$1" DigitsDemo "$1/examples/digits.csv"
}
