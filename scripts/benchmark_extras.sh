# shellcheck shell=bash
# The benchmark's measurements beside its main table.

# numbered COLUMN COUNT: sets `players` to the names of so many. A refused column needs only one.
numbered() {
  local i count="$2"
  [ -z "${REFUSED[$1]:-}" ] || count=1
  players=()
  for ((i = 0; i < count; i++)); do players+=("$1#$i"); done
}

# together ROW WORK SECONDS PLAYER...: all work at once. Their answers are the lines of TOGETHER.
together() {
  local player status=0
  TOGETHER=""
  for player in "${@:4}"; do tell "$player" "$2" "$3"; done
  for player in "${@:4}"; do
    hear "$player" "$1" || status=1
    TOGETHER+="$ANSWER"$'\n'
  done
  return $status
}

# delayed_request PLAYER SECONDS: times the request over a link with that round trip.
delayed_request() {
  tell proxy delay "$2"
  listen proxy || fail "The proxy failed: $ANSWER"
  together delay request "$TURN" "$1"
}

# Both sides of the difference go through the proxy, so that its own cost is no part of it.
measure_delay() {
  local column players=() player round delay delays=(0 0.002)
  local -A taken
  for column in "${BENCH_COLUMNS[@]}"; do
    [[ "$column" != */grpc ]] || players+=("$column#delayed")
  done
  [ ${#players[@]} -gt 0 ] || return 0
  start_players proxy
  listen proxy || fail "The proxy did not start: $ANSWER"
  GPUWIRE_SERVER="127.0.0.1:$ANSWER" open_sessions "${players[@]}"
  together delay request "$(calculate "10 * $TURN")" "${players[@]}" || true
  settle
  for ((round = 0; round < FEW_ROUNDS; round++)); do
    for player in "${players[@]}"; do
      for delay in "${delays[round % 2]}" "${delays[1 - round % 2]}"; do
        delayed_request "$player" "$delay" || continue 2
        taken[$delay]="${ANSWER#* }"
      done
      echo "detail delay ${player%#*} ms without and with: ${taken[0]} ${taken[0.002]}" >>"$RESULTS"
      record "${player%#*}" delay "$(calculate "(${taken[0.002]} - ${taken[0]}) / 2")"
    done
  done
  stop_players "${players[@]}"
  stop_players proxy
}

# One column after another: the contexts of all three at once might not fit the device.
measure_sessions() {
  local column players round count seconds
  seconds="$(calculate "2 * $TURN")"
  for column in "${BENCH_COLUMNS[@]}"; do
    [[ "$column" != java/* ]] || continue
    numbered "$column" 16
    open_sessions "${players[@]}"
    if together sessions share 0 "${players[@]}"; then
      settle
      for ((round = 0; round < FEW_ROUNDS; round++)); do
        for count in 1 4 16; do
          together sessions share "$seconds" "${players[@]:0:count}" || continue
          record "$column" "sessions_$count" "$(LC_ALL=C awk '
            NF { calls += $2; if (NR == 1 || $4 < begin) begin = $4; if ($6 > end) end = $6 }
            END { print calls / (end - begin) / 1000 }' <<<"$TOGETHER")"
        done
      done
    fi
    stop_players "${players[@]}"
  done
}

# core_shares PIDS COMMAND...: while the command runs, each process's percentage of a core goes into
# SHARE, unless it has ended. BUSIEST is the one with the most.
declare -A SHARE
core_shares() {
  local pids before after pid
  SHARE=()
  mapfile -t pids < <(tr ' ' '\n' <<<"$1" | sort -u)
  before="$("$BENCH_TREE/tests/cpu_time" "${pids[@]}")"
  "${@:2}" || return
  after="$("$BENCH_TREE/tests/cpu_time" "${pids[@]}")"
  while read -r pid after; do
    SHARE[$pid]="$after" BUSIEST="$pid"
  done < <(LC_ALL=C awk '$1 in used { printf "%d %f\n", $1, 100 * ($2 - used[$1]) / ($3 - at[$1]) }
                         { used[$1] = $2; at[$1] = $3 }' <<<"$before"$'\n'"$after" | LC_ALL=C sort -k2,2n)
}

# One heartbeat's time, with the default turn.
idle() { sleep "$(calculate "5 * $TURN / 0.075")"; }

# gRPC's timers run without any session too.
measure_empty_gateway() {
  core_shares "$SERVER_PID" idle
  EMPTY_GATEWAY="${SHARE[$SERVER_PID]}"
  LC_ALL=C printf 'about Without sessions, the gateway uses %.2f%% of a core.\n' "$EMPTY_GATEWAY" >>"$RESULTS"
}

# The main players idle together. What they add to the gateway's time is divided among those on gRPC
# alone, which have most of its streams, and the others pay the same.
measure_idle() {
  local column workers idlers="$SERVER_PID" parts payers=0
  local -A worker_of=()
  settle
  workers="$(grep -ls "^PPid:[[:space:]]*$SERVER_PID\$" /proc/[0-9]*/status | cut -d/ -f3)" || true
  for column in "${BENCH_COLUMNS[@]}"; do
    [ "$column" != native ] || continue
    # A session's worker is the one that is busy when its client is.
    core_shares "$workers" together idle queued "$TURN" "$column" || continue
    worker_of[$column]="$BUSIEST" idlers+=" $BUSIEST ${PID[$column]}"
    workers="$(grep -vx "$BUSIEST" <<<"$workers")" || true
    [[ "$column" != */grpc ]] || payers=$((payers + 1))
  done
  [ ${#worker_of[@]} -gt 0 ] || return 0
  ((payers > 0)) || payers=${#worker_of[@]}
  sleep "$(calculate "5 * $TURN")"
  core_shares "$idlers" idle
  [ ${#SHARE[@]} = "$(wc -w <<<"$idlers")" ] || fail "A process ended unasked."
  for column in "${!worker_of[@]}"; do
    parts="${SHARE[${PID[$column]}]} + (${SHARE[$SERVER_PID]} - $EMPTY_GATEWAY) / $payers + ${SHARE[${worker_of[$column]}]}"
    echo "detail idle $column client + gateway + worker: $parts" >>"$RESULTS"
    record "$column" idle "$(calculate "$parts")"
  done
}

gateway_kib() { awk -v name="$1:" '$1 == name { print $2 }' "/proc/$SERVER_PID/status"; }

# Each column gets a fresh gateway, because a peak never falls.
measure_memory() {
  local column players before peak
  for column in "${BENCH_COLUMNS[@]}"; do
    [[ "$column" == cpp/* ]] || continue
    stop_server
    start_server "$BENCH_TREE" "$BENCH_BACKEND" || fail "$REFUSAL"
    before="$(gateway_kib VmRSS)"
    numbered "$column" 4
    open_sessions "${players[@]}"
    if together memory pageable "$(calculate "4 * $TURN")" "${players[@]}"; then
      peak="$(gateway_kib VmHWM)"
      if [ -n "$peak" ]; then
        record "$column" memory "$(calculate "($peak - $before) / 1024 / ${#players[@]}")"
      else
        echo "refused memory $column This kernel reports no peak memory." >>"$RESULTS"
      fi
    fi
    stop_players "${players[@]}"
  done
}

# Some of the main rows again, on a server with TLS. Their native figures are the main table's.
measure_tls() {
  local column players=() player round row rows="queued readback request pageable"
  for column in "${BENCH_COLUMNS[@]}"; do
    [[ "$column" != */grpc ]] || players+=("$column#tls")
  done
  [ ${#players[@]} -gt 0 ] || return 0
  quietly "$BENCH_TREE/bin/gpuwire" certificate "$SCRATCH/tls" localhost 127.0.0.1
  stop_server
  start_server "$BENCH_TREE" "$BENCH_BACKEND" --tls_cert="$SCRATCH/tls.crt" \
    --tls_key="$SCRATCH/tls.key" || fail "$REFUSAL"
  GPUWIRE_TLS_CA="$SCRATCH/tls.crt" open_sessions "${players[@]}"
  local main="$RESULTS" RESULTS="$SCRATCH/tls.txt"
  : >"$RESULTS"
  warm_up "$rows" "${players[@]}"
  settle
  for ((round = 0; round < FEW_ROUNDS; round++)); do
    for row in $rows; do
      for player in "${players[@]}"; do take_turn "$player" "$row"; done
    done
  done
  stop_players "${players[@]}"
  grep -E "^figure (${rows// /|})[a-z_]* native " "$main" >>"$RESULTS" || true
  sed 's/ / tls_/' "$RESULTS" >>"$main"
}
