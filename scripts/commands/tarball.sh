# shellcheck shell=bash
# shellcheck source=scripts/relocating.sh
source scripts/relocating.sh

build_product
make_tarball "$(dirname "$BUILD")"
echo "Made ${TARBALL#"$PWD"/} ($(du -h "$TARBALL" | cut -f1))."
