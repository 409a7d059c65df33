# shellcheck shell=bash
# shellcheck source=scripts/relocating.sh
source scripts/relocating.sh

build_cpp "${SERVER_TARGETS[@]}" "${CLIENT_TARGETS[@]}" gpuwire
build_java
make_dist "$PWD/dist"
echo "Made dist/ ($(du -sh dist | cut -f1)). It runs from any folder."
