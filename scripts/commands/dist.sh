# shellcheck shell=bash
# shellcheck source=scripts/relocating.sh
source scripts/relocating.sh

case "$*" in
  "") build_product ;;
  native)
    BUILD="$(dirname "$BUILD")/native"
    configure_once -DGPUWIRE_TESTS=OFF
    build_cpp all
    ;;
  *) fail "./dev dist takes nothing, or native." ;;
esac
make_dist "$PWD/dist"
echo "Made dist/ ($(du -sh dist | cut -f1)). It runs from any folder."
