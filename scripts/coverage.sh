# shellcheck shell=bash
# Works out docs/coverage.md from the build. Sourced after building.sh.

# exports FACT LIBRARY...
exports() {
  "$("$CXX" -print-prog-name=nm)" --dynamic --defined-only "${@:2}" |
    sed -nE "s/^[0-9a-f]+ [TWi] ((cu(da|blas|dnn)?|nvrtc)[A-Z]\w*).*/$1 \1/p"
}

# The lines that coverage.awk describes.
coverage_facts() {
  local class nvidia
  mapfile -t nvidia < <(sed -n 's/^NVIDIA_[A-Z]*_\(LIBRARY\|STUB\):FILEPATH=//p' "$BUILD/CMakeCache.txt")
  cat "$BUILD/generated/coverage_facts.txt" &&
    exports c "$BUILD"/lib/compat/*.so &&
    exports cpu "$BUILD/lib/libgpuwire_cpu.so" "$(printf '%s\n' "${nvidia[@]}" | grep nvrtc)" &&
    exports cuda "${nvidia[@]}" "$BUILD/lib/libgpuwire_cudnn8.so" || return
  # What the worker's own code cannot do without.
  sed -nE 's/^ *X\((cu\w+)\).*/internal \1/p' server/backend/backend.h | grep . || return
  for class in runtime.JCuda jcublas.JCublas2 jcublas.JCublas jcudnn.JCudnn driver.JCudaDriver \
    nvrtc.JNvrtc; do
    javap -public -cp "$BUILD/java/gpuwire-jcuda-all.jar" "jcuda.$class" |
      sed -nE "s/.* ((cu|nvrtc|print)\w*)\(.*/java \1 ${class#*.}/p" || return
  done
}

# write_coverage FILE: fails, after it has written the page, if a function has a gap that it may
# not have.
write_coverage() {
  build_cpp "${CLIENT_TARGETS[@]}" gpuwire_cpu gpuwire_cudnn8
  build_java
  coverage_facts >"$SCRATCH/facts" || fail "The facts for docs/coverage.md could not be read."
  LC_ALL=C sort -u -k2,2 -k1,1 -k3 "$SCRATCH/facts" | awk -f scripts/coverage.awk >"$1"
}

check_coverage() {
  local status=0
  write_coverage "$SCRATCH/coverage.md" || status=1
  diff -u docs/coverage.md "$SCRATCH/coverage.md" && return $status
  echo "docs/coverage.md is out of date. Run ./dev coverage." >&2
  return 1
}
