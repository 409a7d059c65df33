# shellcheck shell=bash
# Uses each package from outside the checkout, against a server from the tarball.
# shellcheck source=scripts/relocating.sh
source scripts/relocating.sh

tree="$SCRATCH/moved tree"
PRODUCT="= [19 22; 43 50]"

check_tarball() {
  local file
  make_tarball "$SCRATCH"
  mkdir "$tree"
  tar -xf "$TARBALL" -C "$tree" --strip-components=1
  while IFS= read -r file; do
    [[ "$(patchelf --print-rpath "$file")" != @(/*|*:/*) ]] || fail "$file has an absolute rpath."
    [[ "$(env -i ldd "$file")" != *@("$PWD"/|not\ found)* ]] || fail "$file needs a library that dist lacks."
  done < <(elf_files "$tree")
  [ -z "$(find "$tree/$PRIVATE" -name 'libcu*' -o -name 'libnv*')" ] || fail "dist has NVIDIA's libraries."
  expect Apache-2.0 cat "$tree"/share/third-party/libgrpc-*/SPDX

  mkdir "$tree/examples"
  cp "$BUILD"/examples/*.{class,csv} "$tree/examples"
  quietly env -i -C / PATH="$JAVA_HOME/bin:/usr/bin:/bin" "$PWD/scripts/suite.sh" "$tree" cpu demo
}

check_find_package() {
  cp -r client-cpp/examples "$SCRATCH/finding"
  quietly cmake -S "$SCRATCH/finding" -B "$SCRATCH/finding/build" -Dgpuwire_ROOT="$tree"
  quietly cmake --build "$SCRATCH/finding/build"
  patchelf --set-rpath "$tree/lib" "$SCRATCH/finding/build/multiply" # Not the toolchain's.
  expect "$PRODUCT" "$SCRATCH/finding/build/multiply"
}

# The repository is made here, so that it has what is not committed yet.
check_fetch_content() {
  local repository="$SCRATCH/repository" project="$SCRATCH/fetching"
  mkdir "$repository"
  cp -r CMakeLists.txt client-cpp cmake common proto server tests "$repository"
  git -C "$repository" init --quiet --initial-branch=main
  git -C "$repository" add .
  git -C "$repository" -c user.name=test -c user.email=test@localhost commit --quiet --message=Test
  cp -r tests/packages/cmake "$project"
  cp client-cpp/examples/multiply.cc "$project"
  quietly cmake -S "$project" -B "$project/build" -DREPOSITORY="file://$repository" \
    -DCMAKE_DISABLE_FIND_PACKAGE_{spdlog,prometheus-cpp,GTest}=ON
  quietly cmake --build "$project/build"
  expect "$PRODUCT" "$project/build/multiply"
}

# The artifact goes into a local repository of its own, which reads through to the user's.
check_maven() {
  local project="$SCRATCH/maven" ours jcuda printed
  local artifact="$SCRATCH/m2/io/gpuwire/gpuwire-jcuda/$VERSION/gpuwire-jcuda-$VERSION"
  local options=(-Dmaven.repo.local="$SCRATCH/m2" -Dmaven.repo.local.tail="$HOME/.m2/repository")
  quietly ./dev jar install "${options[@]}"
  expect jcuda/jcublas/JCublas2.java jar --list --file "$artifact-sources.jar"
  expect io/gpuwire/Session.html jar --list --file "$artifact-javadoc.jar"
  jar --list --file "$artifact.jar" >"$SCRATCH/entries"
  ! grep -E '\.(so|dll|jnilib|dylib)$' "$SCRATCH/entries" || fail "The jar is tied to a system."
  # Programs put classes of their own into package jcuda.
  env -C "$SCRATCH" jar --extract --file "$artifact.jar" META-INF/MANIFEST.MF
  ! grep -qs Sealed "$SCRATCH/META-INF/MANIFEST.MF" || fail "The jar is sealed."

  cp -r tests/packages/maven "$project"
  quietly mvn --batch-mode --file "$project" "${options[@]}" -Dgpuwire.version="$VERSION" compile
  ours="$(<"$project/service/target/classpath")"
  jcuda="$(<"$project/library/target/classpath")"
  [[ "$ours" == *grpc-core-1.58.0.jar* ]] || fail "The project has lost its own gRPC: $ours"
  printed="$(GPUWIRE_TRANSPORT=grpc java -cp "$ours" Service 2>&1)" || true
  [ "$printed" = "SERVING, and the length is 5.0" ] || fail "The Maven project printed: $printed"
  expect "jcublas-12.6.0.jar is on the class path; remove it" java -cp "$ours:$jcuda" Service
}

check_protos() {
  use_outside_tools
  expect "Hello from the GPU" examples/round_trip.sh
  expect "Hello from the GPU" examples/round_trip.sh -import-path "$tree/share/proto" \
    -proto=gpuwire/v1/{session,runtime_memory}.proto
  expect "$PRODUCT" env PYTHONPATH="$tree/share/proto" .env-tools/bin/python examples/multiply.py
}

build_product
echo "== The tarball"
check_tarball
start_server "$tree" cpu || fail "$REFUSAL"
echo "== CMake, through find_package"
check_find_package
echo "== CMake, through FetchContent"
check_fetch_content
echo "== Maven, beside another gRPC and in place of JCuda"
check_maven
echo "== grpcurl and Python"
check_protos
echo "Every package works."
