# shellcheck shell=bash
# Packs a tree that tests gpuwire on a GPU machine with no compiler, Java or network.
# shellcheck source=scripts/relocating.sh
source scripts/relocating.sh

output="$(dirname "$BUILD")/gpu-bundle"
tree="$SCRATCH/bundle"
programs=(tests/{conformance_test,check_transcripts,client_test,protocol_test}
  tests/{parity_client,parity_server,probe,earlier_program,faulty_proxy}
  tests/{sgemm_bench,cpu_time,delay_proxy} examples/multiply)
java_modules=java.base,java.logging,java.management,java.naming
java_modules+=,jdk.crypto.ec,jdk.management,jdk.unsupported,jdk.zipfs

add_tests() {
  local file files=("${programs[@]}" tests/libgpuwire_faults.so)
  mkdir -p "$tree/tests/conformance" "$tree/scripts"
  cp -r "$BUILD"/tests/{java,deploy,exported.txt} "$tree/tests"
  cp tests/conformance/{exceptions,gpu_statuses}.txt "$tree/tests/conformance"
  mkdir "$tree/examples"
  cp "$BUILD"/examples/*.{class,csv} "$tree/examples"
  cp client-java/examples/data/* "$tree/examples"
  cp scripts/{benchmark*,{common,conformance,suite}.sh} "$tree/scripts"
  cp scripts/bundle_run.sh "$tree/run"
  add_private_libraries "$tree" "${files[@]/#/"$BUILD/"}"
  for file in "${files[@]}"; do
    cp "$BUILD/$file" "$tree/$file"
    relocate_in "$tree" "$tree/$file" --force-rpath
  done
}

# The third-party libraries and the Java runtime are most of the bytes and seldom change, so they are
# compressed once. Their archive has no end marker, and the rest follows it in the same file.
pack_third_party() {
  local key
  key="$({ ls "$tree/$PRIVATE" && cat environment.yml scripts/{relocating,commands/bundle}.sh; } | cksum)"
  third_party="$BUILD/third-party-${key%% *}.tar.xz"
  [ ! -f "$third_party" ] || return 0
  echo "Compressing the third-party libraries and a Java runtime (once)..."
  rm -f "$BUILD"/third-party-*.tar.xz
  jlink --add-modules "$java_modules" --no-header-files --no-man-pages --strip-java-debug-attributes \
    --output "$tree/jre"
  tar -C "$SCRATCH" --blocking-factor=1 -c "bundle/$PRIVATE" bundle/jre | head -c -1024 |
    xz -T0 -6 >"$SCRATCH/third-party"
  mv "$SCRATCH/third-party" "$third_party"
}

build_cpp "${SERVER_TARGETS[@]}" "${CLIENT_TARGETS[@]}" gpuwire gpuwire_faults "${programs[@]##*/}"
build_java
make_dist "$tree"
add_tests
pack_third_party
rm -rf "${tree:?}/$PRIVATE" "$tree/jre"
mkdir -p "$output"
{ cat "$third_party" && tar -C "$SCRATCH" -c bundle | xz -T0 -1; } >"$output/bundle.tar.xz"
echo "Made ${output#"$PWD"/}/bundle.tar.xz ($(du -m "$output/bundle.tar.xz" | cut -f1) MiB). On the GPU machine:"
echo "  tar xf bundle.tar.xz && bundle/run"
