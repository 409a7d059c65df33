#!/usr/bin/env bash
# as_client.sh cpp|java: runs tests from a test tree against the server that the environment names,
# which has TLS, a tenant and shared memory. They run on each transport. NVRTC's are left out, as the
# cpu image lacks that library.
set -euo pipefail
TREE="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
# shellcheck source=scripts/common.sh
source "$TREE/scripts/common.sh"
export GPUWIRE_TEST_SERVER="$GPUWIRE_SERVER" GTEST_BRIEF=1 PATH="$TREE/jre/bin:$PATH"
BACKEND="$("$TREE/bin/gpuwire" status | sed -n 's/^backend  *//p')"
export GPUWIRE_TEST_BACKEND="$BACKEND"

# The suites that need no server of their own.
suites=(Copies DnnLayers ExactStatus Handles Memory Results Unsupported)
filter="$(printf '%sTest.*:' "${suites[@]}")-*AnotherThreadsFailure"

! env -u GPUWIRE_TOKEN_FILE "$TREE/bin/gpuwire" status 2>/dev/null || fail "The server needs no token."
for transport in grpc shm; do
  echo "-- Over $transport"
  export GPUWIRE_TRANSPORT=$transport
  if [ "$1" = cpp ]; then
    "$TREE/tests/client_test" --gtest_filter="$filter"
    through_gpuwire "$TREE" "$TREE/tests/conformance_test" --gtest_filter='-NvrtcTest.*'
  else
    run_java_tests "$TREE" "$BACKEND" --include-package={jcuda,com.ibm.cuda} --exclude-package=jcuda.nvrtc
  fi
done
