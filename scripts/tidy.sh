# shellcheck shell=bash
# clang-tidy. Sourced after building.sh.

# Each file is checked as the build compiles it, with GCC's headers. Clang cannot read GCC's vector
# intrinsics, so Abseil is made to do without them.
CLANG_FLAGS=(
  --gcc-install-dir="$(dirname "$("$CXX" -print-libgcc-file-name)")"
  --sysroot="$("$CXX" -print-sysroot)"
  -U__SSE__ -U__SSE2__ -fno-caret-diagnostics
)

# Nor can it read GCC's precompiled headers, so it gets its own of the same.
precompile_for_clang() {
  local commands="$BUILD/compile_commands.json" options header
  sed -nE 's/ -D[^ ]*\\[^ ]*//g; s/.*"command": "[^ ]+ (.*) -Winvalid-pch -x c\+\+-header -include ([^ ]+).*/\2 \1/p' \
    "$commands" | while read -r header options; do
    echo "$options -x c++-header $header -o $SCRATCH/$(basename "${header%/*}").pch"
  done | xargs -r -P "$(nproc)" -L 1 clang-22 --driver-mode=g++ -w -fpch-instantiate-templates "${CLANG_FLAGS[@]}"
  sed -E "s| -Winvalid-pch -include [^ ]+/([^/]+)/cmake_pch.hxx| -include-pch $SCRATCH/\\1.pch|" \
    "$commands" >"$SCRATCH/compile_commands.json"
}

# tidy FILE...
tidy() {
  precompile_for_clang || return
  printf '%s\n' "$@" |
    xargs -P "$(nproc)" -n 1 clang-tidy -p "$SCRATCH" --quiet "${CLANG_FLAGS[@]/#/--extra-arg=}"
}
