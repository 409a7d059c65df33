# shellcheck shell=bash
# The benchmark, as docs/performance.md describes it. Sourced after common.sh.
# A column is native, cpp/TRANSPORT or java/TRANSPORT. Each has a long-lived process, its player.

BENCH_SCRIPTS="$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=scripts/benchmark_players.sh
source "$BENCH_SCRIPTS/benchmark_players.sh"
# shellcheck source=scripts/benchmark_extras.sh
source "$BENCH_SCRIPTS/benchmark_extras.sh"

LOOP_ROWS="queued distinct launches readback large request pageable pinned"
EXTRA_ROWS="delay sessions idle memory tls"

# choose NAME ALL [DEFAULT]: the words of GPUWIRE_BENCH_NAME, which must be among ALL.
choose() {
  local name="GPUWIRE_BENCH_$1" word chosen
  chosen="${!name:-${3:-$2}}"
  for word in ${chosen//,/ }; do
    among "$word" "$2" || fail "$name has \"$word\", which is none of: $2."
  done
  echo "${chosen//,/ }"
}

# number NAME PATTERN DEFAULT: the value of GPUWIRE_BENCH_NAME.
number() {
  local name="GPUWIRE_BENCH_$1"
  [[ "${!name:-$3}" =~ ^$2$ ]] || fail "$name is \"${!name}\", and must be a number such as $3."
  echo "${!name:-$3}"
}

among() { [[ " $2 " == *" $1 "* ]]; }
calculate() { LC_ALL=C awk "BEGIN { printf \"%.6f\\n\", $1 }"; }

read_settings() {
  local all="$LOOP_ROWS connect $EXTRA_ROWS" rows="" rounds=5 turn=0.075 seconds='[0-9]*\.?[0-9]+'
  local quick clients transports client transport
  quick="$(number QUICK '[01]' 0)"
  [ "$quick" = 0 ] || rows="$LOOP_ROWS connect" rounds=1 turn=0.05
  ROWS="$(choose ROWS "$all" "$rows")"
  ROUNDS="$(number ROUNDS '[1-9][0-9]*' $rounds)"
  FEW_ROUNDS=$((ROUNDS < 3 ? ROUNDS : 3))
  TURN="$(number TURN "$seconds" $turn)"
  SETTLE="$(number SETTLE "$seconds" 1.5)"
  clients="$(choose CLIENTS "native cpp java")"
  transports="$(choose TRANSPORTS "grpc shm")"
  BENCH_COLUMNS=()
  if among native "$clients" && [ "$BENCH_BACKEND" = cuda ]; then BENCH_COLUMNS=(native); fi
  for client in cpp java; do
    for transport in grpc shm; do
      if among $client "$clients" && among $transport "$transports"; then
        BENCH_COLUMNS+=("$client/$transport")
      fi
    done
  done
  [ ${#BENCH_COLUMNS[@]} -gt 0 ] || fail "The CPU backend has no native column, and no other is chosen."
}

# warm_up ROWS PLAYER...: all at once make their operands, and the JVMs compile their loops.
warm_up() {
  local row player seconds
  for row in $1; do
    for player in "${@:2}"; do
      case "$player $row" in
        java*\ readback | java*\ request) seconds="$(calculate "60 * $TURN")" ;;
        java*\ launches) seconds="$(calculate "30 * $TURN")" ;;
        java*\ queued | java*\ pageable | java*\ pinned) seconds="$(calculate "4 * $TURN")" ;;
        *) seconds=0 ;;
      esac
      tell "$player" "$row" "$seconds"
    done
  done
  for player in "${@:2}"; do
    for row in $1; do hear "$player" "$row" || true; done
  done
}

# A machine's speed drifts, so the players take short turns, and another begins each round.
measure_loops() {
  local rows="" row round i count=${#BENCH_COLUMNS[@]}
  for row in $LOOP_ROWS; do
    [[ "$row" != launches || "$BENCH_BACKEND" == cuda ]] || continue # Only a GPU runs kernels.
    if among "$row" "$ROWS"; then rows+=" $row"; fi
  done
  [ -n "$rows" ] || return 0
  warm_up "$rows" "${BENCH_COLUMNS[@]}"
  progress "warmed up"
  settle
  for ((round = 0; round < ROUNDS; round++)); do
    for row in $rows; do
      for ((i = 0; i < count; i++)); do take_turn "${BENCH_COLUMNS[(round + i) % count]}" "$row"; done
    done
  done
  progress "timed$rows"
}

measure_connect() {
  local round column
  for ((round = 0; round < FEW_ROUNDS; round++)); do
    for column in "${BENCH_COLUMNS[@]}"; do
      [[ "$column" != java/* ]] || continue
      # NVIDIA's driver starts one context at a time, so a native start waits for the server too.
      settle
      start_players "$column#fresh"
      take_turn "$column#fresh" connect
      [ "$column" = native ] || note_session
      stop_players "$column#fresh"
    done
  done
}

measure_chosen() {
  local row
  for row in "$@"; do
    among "$row" "$ROWS" || continue
    "measure_$row"
    progress "measured $row"
  done
}

progress() { echo "[$((SECONDS - BENCH_START)) s] $*" >&2; }

describe_run() {
  echo "about Device: ${DEVICE:-none}. Host: $(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)," \
    "$(nproc) cores, Linux $(uname -r)."
  if [ "$BENCH_BACKEND" = cuda ]; then
    echo "judged"
  else
    echo "about This is the CPU backend, with smaller sizes than the rows name." \
      "It says nothing about a GPU, so no target is judged."
  fi
}

# run_benchmark TREE BACKEND: measures against the server that is running, which it may restart.
# It prints the table, and fails if anything but opening a same-host session did.
run_benchmark() {
  BENCH_TREE="$1" BENCH_BACKEND="$2" BENCH_START=$SECONDS
  local logs="${GPUWIRE_LOG_DIR:-$1/logs}"
  read_settings
  mkdir -p "$logs"
  RESULTS="$logs/bench.txt"
  : >"$RESULTS"

  if among idle "$ROWS"; then measure_empty_gateway; fi
  open_sessions "${BENCH_COLUMNS[@]}"
  describe_run >>"$RESULTS"
  progress "opened ${BENCH_COLUMNS[*]}"
  measure_loops
  measure_chosen connect idle
  stop_players "${BENCH_COLUMNS[@]}"
  measure_chosen delay sessions memory tls

  echo
  report table | tee "$logs/bench.md"
  report chart >"$logs/bench.svg"
  echo
  echo "The table, its chart and every turn's figure are in $logs/bench.{md,svg,txt}."
  ! grep -q '^failed ' "$RESULTS" || fail "A part of the benchmark failed."
}

report() {
  LC_ALL=C awk -f "$BENCH_SCRIPTS/benchmark_results.awk" -f "$BENCH_SCRIPTS/benchmark_$1.awk" "$RESULTS"
}
