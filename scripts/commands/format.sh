# shellcheck shell=bash
sources '*.cc' '*.h' | xargs clang-format -i
buf format --write proto
use_outside_tools
ruff format --quiet --no-cache examples
maven --quiet -Pformat validate
