# shellcheck shell=bash
# Makes trees that run from any folder on any machine. Sourced after building.sh.

# Third-party libraries stay out of lib/, so that a program with lib/ on its LD_LIBRARY_PATH keeps
# its own.
PRIVATE=lib/gpuwire
# A program that has loaded an older libstdc++ would otherwise hand that one to our libraries.
PRIVATE_LIBSTDCXX=libgpuwire-stdc++.so.6

elf_files() {
  local file magic
  while IFS= read -r file; do
    LC_ALL=C IFS= read -r -d '' -n 4 magic <"$file" || true
    [ "$magic" != $'\x7fELF' ] || echo "$file"
  done < <(find "$@" -type f)
}

# relocate FILE RPATH [PATCHELF_OPTION...]
relocate() {
  "${CXX%g++}strip" --strip-unneeded "$1"
  # Programs keep the usual name, so that libraries which they load later share our copy.
  [[ "${1##*/}" != lib*.so* ]] || patchelf --replace-needed libstdc++.so.6 "$PRIVATE_LIBSTDCXX" "$1"
  patchelf --remove-rpath "$1"
  patchelf "${@:3}" --set-rpath "$2" "$1"
}

# add_private_libraries TREE FILE...: copies in what these files of the build tree need from the
# toolchain, except NVIDIA's libraries.
add_private_libraries() {
  local folder="$1/$PRIVATE" cache="$BUILD/relocated" name path
  mkdir -p "$folder" "$cache"
  while read -r name _ path _; do
    [[ "$(realpath -q "$path")" == "$(realpath "$ENV_DIR")"/* && "$name" != lib@(cu|nv)* ]] || continue
    if [ ! "$cache/$name" -nt "$ENV_DIR/installed.yml" ]; then
      install "$path" "$cache/$name.draft"
      [ "$name" != libstdc++.so.6 ] || patchelf --set-soname "$PRIVATE_LIBSTDCXX" "$cache/$name.draft"
      relocate "$cache/$name.draft" "\$ORIGIN" --force-rpath
      mv "$cache/$name.draft" "$cache/$name"
    fi
    cp -p "$cache/$name" "$folder"
  done < <(env -u LD_LIBRARY_PATH ldd "${@:2}" | awk '$2 == "=>" && !seen[$1]++')
  ln -sf libstdc++.so.6 "$folder/$PRIVATE_LIBSTDCXX"
}

# relocate_in TREE FILE [PATCHELF_OPTION...]
relocate_in() {
  local root
  root="\$ORIGIN/$(realpath --relative-to="$(dirname "$2")" "$1")"
  relocate "$2" "$root/$PRIVATE:$root/lib" "${@:3}"
}

# add_licenses TREE: those of the packages that its private libraries come from.
add_licenses() {
  local record package licenses
  while IFS= read -r record; do
    package="$1/share/third-party/$(basename "$record" .json)"
    licenses="$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")/info/licenses"
    mkdir -p "$package"
    sed -n 's/.*"license": "\(.*\)".*/\1/p' "$record" >"$package/SPDX"
    [ ! -d "$licenses" ] || cp -r "$licenses/." "$package"
  done < <(find "$1/$PRIVATE" -type f -printf '"lib/%f"\n' |
    grep -rlF -f - --include='*.json' "$ENV_DIR/conda-meta")
}

# make_dist TREE: replaces TREE with what `./dev dist` makes.
make_dist() {
  local files file
  rm -rf "$1"
  quietly cmake --install "$BUILD" --prefix "$1"
  [ ! -d "$BUILD/java" ] || cp -r "$BUILD/java" "$1"
  mapfile -t files < <(elf_files "$1")
  add_private_libraries "$1" "${files[@]/#"$1"/"$BUILD"}"
  add_licenses "$1"
  # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, which may hold other versions.
  for file in "${files[@]}"; do relocate_in "$1" "$file" --force-rpath; done
}

# make_tarball FOLDER: packs a dist tree there, and sets TARBALL.
make_tarball() {
  local name="gpuwire-$VERSION"
  TARBALL="$1/$name-linux-$MACHINE.tar.gz"
  make_dist "$SCRATCH/$name"
  tar -C "$SCRATCH" --owner=0 --group=0 --remove-files -czf "$TARBALL" "$name"
}
