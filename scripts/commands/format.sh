# shellcheck shell=bash
sources '*.cc' '*.h' | xargs clang-format -i
buf format --write proto
maven --quiet -Pformat validate
