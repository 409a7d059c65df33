# shellcheck shell=bash
# The benchmark's processes. A player is called COLUMN or COLUMN#ANYTHING, and answers each line
# that it is told with one line. See tests/benchmarks/sgemm_bench.cc.

declare -A TO FROM JOB PID GONE REFUSED
LAST_SESSION=0

play() {
  local size=()
  [ "$BENCH_BACKEND" = cuda ] || size=(small)
  export GPUWIRE_TRANSPORT="${1#*/}"
  case "$1" in
    native) "$BENCH_TREE/tests/sgemm_bench" "${size[@]}" ;;
    cpp/*) through_gpuwire "$BENCH_TREE" "$BENCH_TREE/tests/sgemm_bench" "${size[@]}" ;;
    java/*) java_example "$BENCH_TREE" SgemmBench "${size[@]}" ;;
    proxy) "$BENCH_TREE/tests/delay_proxy" "${GPUWIRE_SERVER##*:}" ;;
  esac
}

errors_of() { echo "$SCRATCH/${1//\//-}.errors"; }

start_players() {
  local player to from
  for player in "$@"; do
    mkfifo "$SCRATCH/to" "$SCRATCH/from"
    play "${player%#*}" <"$SCRATCH/to" >"$SCRATCH/from" 2>"$(errors_of "$player")" &
    JOB[$player]=$!
    # With both ends of its input held here, telling a player that has ended raises no SIGPIPE.
    exec {to}<>"$SCRATCH/to" {from}<"$SCRATCH/from"
    rm "$SCRATCH/to" "$SCRATCH/from"
    TO[$player]=$to FROM[$player]=$from GONE[$player]=""
  done
  for player in "$@"; do
    read -r -u "${FROM[$player]}" to || true
    PID[$player]="$to"
  done
}

stop_players() {
  local player to from
  for player in "$@"; do tell "$player" quit 0; done
  for player in "$@"; do
    while listen "$player" || [ -z "${GONE[$player]}" ]; do :; done
    wait "${JOB[$player]}" || true
    to="${TO[$player]}" from="${FROM[$player]}"
    exec {to}>&- {from}<&-
  done
}

# tell PLAYER WORK SECONDS
tell() { [ -n "${GONE[$1]}" ] || echo "$2 $3" >&"${TO[$1]}"; }

# listen PLAYER: puts its next answer, or the reason why this fails, into ANSWER.
listen() {
  local status=0
  if [ -z "${GONE[$1]}" ]; then
    read -r -t 30 -u "${FROM[$1]}" ANSWER || status=$?
    if ((status > 128)); then
      kill -KILL "${PID[$1]}" || true
      GONE[$1]="it gave no answer for 30 s"
    elif ((status > 0)); then
      GONE[$1]="it ended"
    elif [[ "$ANSWER" =~ ^(.*\ )?ok$ && "$ANSWER" != failed* ]]; then
      ANSWER="${BASH_REMATCH[1]% }"
      return
    fi
  fi
  ANSWER="${GONE[$1]:-${ANSWER#failed }}. $(tail -n 3 "$(errors_of "$1")" | tr '\n' ' ')"
  return 1
}

# hear PLAYER ROW: as listen, and a failure goes into the results.
hear() {
  local column="${1%#*}"
  if listen "$1"; then return; fi
  if [ -n "${REFUSED[$column]:-}" ]; then
    echo "refused $2 $column ${REFUSED[$column]}"
  else
    echo "failed $2 $column $ANSWER"
  fi >>"$RESULTS"
  return 1
}

# record COLUMN [NAME FIGURE]...
record() {
  local column="$1"
  while (($# > 2)); do
    echo "figure $2 $column $3" >>"$RESULTS"
    shift 2
  done
}

take_turn() {
  tell "$1" "$2" "$TURN"
  # shellcheck disable=SC2086 # The answer's words are the arguments.
  if hear "$1" "$2"; then record "${1%#*}" $ANSWER; fi
}

# open_sessions PLAYER...: starts them and has each make its first call. A machine may have no
# same-host path, so a refusal of it is reported but is no failure.
open_sessions() {
  local player
  start_players "$@"
  for player in "$@"; do tell "$player" device 0; done
  for player in "$@"; do
    if listen "$player"; then
      DEVICE="${DEVICE:-$ANSWER}"
    elif [[ "$player" == */shm && -z "${GONE[$player]}" ]]; then
      REFUSED[$player]="$ANSWER"
    fi
  done
  note_session
}

note_session() { LAST_SESSION="$(date +%s.%N)"; }

# Waits until the server has replaced the warm worker that the last session took.
settle() {
  local left
  left="$(calculate "$LAST_SESSION + $SETTLE - $(date +%s.%N)")"
  [[ "$left" == -* ]] || sleep "$left"
}
