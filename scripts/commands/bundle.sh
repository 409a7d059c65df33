# shellcheck shell=bash
# Packs a tree that tests gpuwire on a GPU machine with no compiler, Java or network.
# shellcheck source=scripts/test_tree.sh
source scripts/test_tree.sh

output="$(dirname "$BUILD")/gpu-bundle"
tree="$SCRATCH/bundle"

# The third-party libraries and the Java runtime are most of the bytes and seldom change, so they are
# compressed once. Their archive has no end marker, and the rest follows it in the same file.
pack_third_party() {
  local key
  key="$({ ls "$tree/$PRIVATE" && cat environment.yml scripts/{relocating,test_tree}.sh; } | cksum)"
  third_party="$BUILD/third-party-${key%% *}.tar.xz"
  [ ! -f "$third_party" ] || return 0
  echo "Compressing the third-party libraries and a Java runtime (once)..."
  rm -f "$BUILD"/third-party-*.tar.xz
  add_java_runtime "$tree"
  tar -C "$SCRATCH" --blocking-factor=1 -c "bundle/$PRIVATE" bundle/jre | head -c -1024 |
    xz -T0 -6 >"$SCRATCH/third-party"
  mv "$SCRATCH/third-party" "$third_party"
}

make_test_tree "$tree"
pack_third_party
rm -rf "${tree:?}/$PRIVATE" "$tree/jre"
mkdir -p "$output"
{ cat "$third_party" && tar -C "$SCRATCH" -c bundle | xz -T0 -1; } >"$output/bundle.tar.xz"
echo "Made ${output#"$PWD"/}/bundle.tar.xz ($(du -m "$output/bundle.tar.xz" | cut -f1) MiB). On the GPU machine:"
echo "  tar xf bundle.tar.xz && bundle/run"
