# shellcheck shell=bash
# How the commands build. Sourced in the checkout, after env.sh and common.sh.

BUILD="$(realpath -m "${GPUWIRE_BUILD_DIR:-build/main}")"
SERVER_TARGETS=(gpuwired gpuwire-worker gpuwire_cpu)
CLIENT_TARGETS=(gpuwire_client gpuwire_compat_runtime gpuwire_compat_blas gpuwire_compat_dnn
  gpuwire_compat_driver gpuwire_compat_nvrtc)

# configure_once [CMAKE_OPTION...]
# shellcheck disable=SC2120 # Other files pass options.
configure_once() {
  [ -f "$BUILD/build.ninja" ] || quietly cmake -S . -B "$BUILD" "$@"
}

# build_cpp TARGET...: on a terminal, ninja shows its progress in one line. Builds take turns.
build_cpp() {
  local builder=(flock --close "$BUILD" cmake --build "$BUILD" --target "$@")
  configure_once
  echo "Building C++ in ${BUILD#"$PWD"/} (minutes the first time)..."
  if [ -t 1 ]; then
    "${builder[@]}"
  else
    quietly "${builder[@]}"
  fi
}

# shellcheck disable=SC2034 # For the commands.
VERSION="$(sed -n 's/^project(gpuwire VERSION \([^ ]*\).*/\1/p' CMakeLists.txt)"

maven() {
  mvn --batch-mode --no-transfer-progress --file client-java/pom.xml \
    -Dgpuwire.plugin="$BUILD/tools/protoc-gen-gpuwire" -Dgpuwire.test.root="$BUILD" "$@"
}

# Puts what `maven package` has made, and the compiled examples, into the build tree.
collect_java() {
  local jar=client-java/target/gpuwire-jcuda-all.jar
  rm -rf "$BUILD/java" "$BUILD/tests/java"
  mkdir -p "$BUILD/java" "$BUILD/tests" "$BUILD/examples"
  cp -r client-java/target/standalone-tests "$BUILD/tests/java"
  javac -cp "$jar" -d "$BUILD/examples" client-java/examples/*.java
  cp client-java/examples/data/* "$BUILD/examples"
  cp "$jar" "$BUILD/java"
}

# Call it after build_cpp, which makes the plugin. Maven is slow even with nothing to do.
build_java() {
  local jar="$BUILD/java/gpuwire-jcuda-all.jar"
  local inputs=(client-java/{pom.xml,src,examples} proto/gpuwire "$BUILD/tools/protoc-gen-gpuwire")
  if [ -f "$jar" ] && [ -z "$(find "${inputs[@]}" -newer "$jar" -print -quit)" ]; then return; fi
  echo "Building the Java client..."
  quietly maven package -DskipTests
  collect_java
}

# What `./dev dist` packs.
build_product() {
  build_cpp "${SERVER_TARGETS[@]}" "${CLIENT_TARGETS[@]}" gpuwire
  build_java
}

# sources PATTERN...: the hand-written files with such names. This works outside git too.
sources() {
  local pattern
  for pattern in "$@"; do
    find client-cpp common deploy examples proto scripts server tests -name "$pattern"
  done | sort
}
