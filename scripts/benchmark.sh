# shellcheck shell=bash
# Sourced after common.sh.

# run_benchmark TREE BACKEND: runs the benchmarks against the server that is running, and on a GPU
# natively too, and prints one table. A machine's speed drifts, so the programs take turns.
run_benchmark() {
  local results="$SCRATCH/results" rounds="${GPUWIRE_BENCH_ROUNDS:-9}" round processor
  for ((round = 0; round < rounds; round++)); do
    [ "$2" != cuda ] || "$1/tests/sgemm_bench" | sed 's/^cpp/native/'
    GPUWIRE_TRANSPORT=grpc through_gpuwire "$1" "$1/tests/sgemm_bench"
    GPUWIRE_TRANSPORT=grpc java_example "$1" SgemmBench
  done >"$results"

  processor="$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)"
  echo "Device: $(sed -n '/^device /{s///p;q}' "$results")"
  echo "Host:   $processor, $(nproc) cores, Linux $(uname -r)"
  echo "Calls:  64x64 sgemm; gpuwire over TCP on loopback; median (min - max) of $rounds rounds"
  [ "$2" = cuda ] || echo "This is the CPU backend, so there is no native column. It says nothing about a GPU."
  echo
  # Sorted by measure, then client with native first, then time.
  sed -n 's/ median=\([^ ]*\).*/ \1/p' "$results" | LC_ALL=C sort -k2,2 -k1,1r -k3,3n |
    LC_ALL=C awk -v backend="$2" -v rounds="$rounds" '
      function row(name, client, ours, native, ratio) {
        printf "%-24s %-7s %-28s", name, client, ours
        if (backend == "cuda") printf " %-28s %s", native, ratio
        print ""
      }
      BEGIN { row("measure", "client", "gpuwire", "native", "ratio") }
      { times[(NR - 1) % rounds] = $3 }
      NR % rounds { next }
      { median = times[int(rounds / 2)]; figures = median " (" times[0] " - " $3 ")" }
      $1 == "native" { native_median = median; native = figures; next }
      { row($2, $1, figures, native, native_median ? sprintf("%.2fx", median / native_median) : "") }'
}
