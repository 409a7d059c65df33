# shellcheck shell=bash
# Sourced after common.sh.

# run_benchmark TREE BACKEND: runs the benchmarks against the server that is running, and on a GPU
# natively too, and prints one table.
run_benchmark() {
  local native="$SCRATCH/native" remote="$SCRATCH/remote" processor
  : >"$native"
  [ "$2" != cuda ] || "$1/tests/sgemm_bench" >"$native"
  GPUWIRE_TRANSPORT=grpc through_gpuwire "$1" "$1/tests/sgemm_bench" >"$remote"
  GPUWIRE_TRANSPORT=grpc java_example "$1" SgemmBench >>"$remote"

  processor="$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)"
  echo "Device: $(sed -n 's/^device //p' "$remote")"
  echo "Host:   $processor, $(nproc) cores, Linux $(uname -r)"
  echo "Calls:  64x64 sgemm; gpuwire over TCP on loopback; median (min - max) of the repeats"
  [ "$2" = cuda ] || echo "This is the CPU backend, so there is no native column. It says nothing about a GPU."
  echo
  awk -v backend="$2" -v native_file="$native" '
    function value(field) { return substr(field, index(field, "=") + 1) }
    function row(name, client, ours, native, ratio) {
      printf "%-24s %-7s %-28s", name, client, ours
      if (backend == "cuda") printf " %-28s %s", native, ratio
      print ""
    }
    BEGIN { row("measure", "client", "gpuwire", "native", "ratio") }
    $3 !~ /^median=/ { next }
    { figures = value($3) " (" value($4) " - " value($5) ")" }
    FILENAME == native_file { median[$2] = value($3); native[$2] = figures; next }
    { row($2, $1, figures, native[$2], median[$2] ? sprintf("%.2fx", value($3) / median[$2]) : "") }
  ' "$native" "$remote"
}
