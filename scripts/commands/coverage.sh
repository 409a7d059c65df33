# shellcheck shell=bash
# shellcheck source=scripts/coverage.sh
source scripts/coverage.sh
write_coverage docs/coverage.md
