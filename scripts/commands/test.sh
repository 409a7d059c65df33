# shellcheck shell=bash
# shellcheck source=scripts/relocating.sh
source scripts/relocating.sh
# shellcheck source=scripts/sanitizers.sh
source scripts/sanitizers.sh

# Makes a dist tree, moves it, and uses it as a machine without the toolchain would.
check_dist() {
  local tree="$SCRATCH/moved tree" file suite
  make_dist "$SCRATCH/dist"
  mv "$SCRATCH/dist" "$tree"
  while IFS= read -r file; do
    [[ "$(patchelf --print-rpath "$file")" != @(/*|*:/*) ]] || fail "$file has an absolute rpath."
    [[ "$(env -i ldd "$file")" != *@("$PWD"/|not\ found)* ]] || fail "$file needs a library that dist lacks."
  done < <(elf_files "$tree")
  [ -z "$(find "$tree/$PRIVATE" -name 'libcu*' -o -name 'libnv*')" ] || fail "dist has NVIDIA's libraries."
  # Programs put classes of their own into package jcuda.
  env -C "$SCRATCH" jar --extract --file "$tree/java/gpuwire-jcuda-all.jar" META-INF/MANIFEST.MF
  ! grep -qs Sealed "$SCRATCH/META-INF/MANIFEST.MF" || fail "The jar is sealed."

  mkdir "$tree/examples"
  cp "$BUILD"/examples/*.{class,csv} "$tree/examples"
  quietly cmake -S client-cpp/examples -B "$SCRATCH/example" -Dgpuwire_ROOT="$tree"
  quietly cmake --build "$SCRATCH/example"
  cp "$SCRATCH/example/multiply" "$tree/examples"
  patchelf --set-rpath "\$ORIGIN/../lib" "$tree/examples/multiply"
  for suite in example demo; do
    quietly env -i -C / PATH="$JAVA_HOME/bin:/usr/bin:/bin" "$PWD/scripts/suite.sh" "$tree" cpu $suite
  done
}

case "$*" in
  "") ;;
  address | thread) test_sanitized "$1"; exit ;;
  *) fail "./dev test takes nothing, address or thread." ;;
esac

build_cpp all

echo "== C++ tests"
ctest --test-dir "$BUILD" --parallel "$(nproc)" --output-on-failure --no-tests=error

echo "== Java tests"
maven package
collect_java

echo "== The Java tests over gRPC"
scripts/suite.sh "$BUILD" cpu java-grpc

echo "== The Java benchmark, with its shortest turns"
GPUWIRE_BENCH_QUICK=1 GPUWIRE_BENCH_CLIENTS=java GPUWIRE_BENCH_TURN=0 GPUWIRE_BENCH_SETTLE=0 \
  GPUWIRE_LOG_DIR="$SCRATCH" quietly scripts/suite.sh "$BUILD" cpu bench

echo "== The demo on the CPU backend"
scripts/suite.sh "$BUILD" cpu demo

echo "== The Java tests and the demo on a GPU"
for suite in java java-grpc demo; do
  scripts/suite.sh "$BUILD" cuda $suite || [ $? = 77 ]
done

echo "== The dist tree, from another folder"
check_dist
echo "Every test that can run on this machine has passed."
