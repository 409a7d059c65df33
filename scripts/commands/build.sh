# shellcheck shell=bash
build_cpp "${@:-all}"
[ $# -gt 0 ] || build_java
