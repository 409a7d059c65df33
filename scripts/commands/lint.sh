# shellcheck shell=bash
# Runs every check, and fails at the end if any has. `tidy` runs only clang-tidy, as do files as
# arguments, and `others` all but that.

# shellcheck source=scripts/coverage.sh
source scripts/coverage.sh
# shellcheck source=scripts/tidy.sh
source scripts/tidy.sh

failed=()

# check NAME COMMAND...
check() {
  echo "== $1"
  "${@:2}" || failed+=("$1")
}

# The jars of JCudnn and CUDA4J are not to be had for japicmp, so listings of their declarations stand
# in where they are.
check_listings() {
  local tool=../shared/tools/api-gap
  if [ -x $tool ]; then
    $tool "$BUILD/java/gpuwire-jcuda-all.jar" jcudnn jcudnn-legacy jcuda-driver jnvrtc cuda4j
  else
    echo "Skipped: there is no $tool."
  fi
}

build_cpp gpuwire_generated gpuwire_session_proto
mapfile -t cpp_files < <(sources '*.cc')
case "$*" in
  "" | others) ;;
  tidy) tidy "${cpp_files[@]}"; exit ;;
  *) tidy "$@"; exit ;;
esac

mapfile -t headers < <(sources '*.h')
mapfile -t shell_files < <(sources '*.sh')
check clang-format clang-format --dry-run --Werror "${cpp_files[@]}" "${headers[@]}"
check "buf lint" buf lint proto
check "buf breaking" buf breaking proto --against proto/released.binpb.gz
check "buf format" buf format --diff --exit-code proto
check shellcheck shellcheck --external-sources dev .ci/run "${shell_files[@]}"
use_outside_tools
check ruff ruff check --no-cache examples
check "ruff format" ruff format --no-cache --diff examples
check mypy mypy --strict --ignore-missing-imports --cache-dir=/dev/null examples
check docs/coverage.md check_coverage # This builds the jar for the next checks.
check "the listed declarations" check_listings
check "Error Prone, google-java-format and japicmp" \
  maven --quiet -Plint,compatibility clean test-compile \
  -Dgpuwire.jar="$BUILD/java/gpuwire-jcuda-all.jar"
[ $# = 1 ] || check clang-tidy tidy "${cpp_files[@]}"

[ ${#failed[@]} = 0 ] || fail "$(printf 'Failed: %s\n' "${failed[@]}")"
echo "Every check has passed."
