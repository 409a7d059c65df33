# shellcheck shell=bash
# A dist tree with the tests in it, which needs no toolchain. Sourced after building.sh.
# shellcheck source=scripts/relocating.sh
source scripts/relocating.sh

# make_test_tree TREE
make_test_tree() {
  local programs=(tests/{conformance_test,check_transcripts,client_test,protocol_test}
    tests/{parity_client,parity_server,probe,earlier_program,faulty_proxy}
    tests/{sgemm_bench,cpu_time,delay_proxy} examples/multiply)
  local file files=("${programs[@]}" tests/libgpuwire_faults.so)
  build_product
  build_cpp gpuwire_faults "${programs[@]##*/}"
  make_dist "$1"
  mkdir -p "$1/tests/conformance" "$1/scripts" "$1/examples"
  cp -r "$BUILD"/tests/{java,deploy,exported.txt} "$1/tests"
  cp tests/conformance/{exceptions,gpu_statuses}.txt "$1/tests/conformance"
  cp "$BUILD"/examples/*.class client-java/examples/data/* "$1/examples"
  cp scripts/{benchmark*,{as_client,common,conformance,suite}.sh} "$1/scripts"
  cp scripts/bundle_run.sh "$1/run"
  add_private_libraries "$1" "${files[@]/#/"$BUILD/"}"
  for file in "${files[@]}"; do
    cp "$BUILD/$file" "$1/$file"
    relocate_in "$1" "$1/$file" --force-rpath
  done
}

# add_java_runtime TREE
add_java_runtime() {
  local modules=java.base,java.logging,java.management,java.naming
  modules+=,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.unsupported,jdk.zipfs
  jlink --add-modules "$modules" --no-header-files --no-man-pages --strip-java-debug-attributes \
    --output "$1/jre"
}
