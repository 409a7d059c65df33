# shellcheck shell=bash
# Builds the cpu image, brings compose.yaml up, and runs tests against it from other containers.
# GPUWIRE_BUILD_BASE and GPUWIRE_TEST_BASE replace the base images, and GPUWIRE_BUILD_OPTIONS is passed
# to the engine's build.
# shellcheck source=scripts/test_tree.sh
source scripts/test_tree.sh

project="gpuwiretest$$"
if docker info >/dev/null 2>&1; then
  engine=docker composer=(docker compose)
elif command -v podman-compose >/dev/null; then
  engine=podman composer=(podman-compose)
  export BUILDAH_FORMAT=docker # The other has no health checks.
else
  fail "This needs Docker with its compose plugin, or podman with podman-compose."
fi
export GPUWIRE_TEST_TREE="$SCRATCH/tree"

compose() {
  "${composer[@]}" -p $project -f deploy/compose.yaml -f deploy/compose.test.yaml "$@"
}

container_of() {
  "$engine" ps --all --quiet --filter label=com.docker.compose.project=$project \
    --filter label=com.docker.compose.service="$1"
}

is_healthy() {
  # Without systemd, podman runs no check by itself.
  [ "$engine" = docker ] || podman healthcheck run "$1" || return
  [ "$("$engine" inspect --format '{{.State.Health.Status}}' "$1")" = healthy ]
}

await_health() {
  eventually is_healthy "$1" || fail "The server is not healthy. $("$engine" logs "$1" 2>&1)"
}

# podman-compose does not pass a container's exit status on, so the engine is asked.
run_client() {
  local container
  echo "== $1"
  quietly compose up --detach --no-deps --no-build "$1"
  container="$(container_of "$1")"
  "$engine" logs --follow "$container"
  [ "$("$engine" wait "$container")" = 0 ] || fail "$1 has failed."
}

take_down() {
  compose down --volumes --timeout 1
  "$engine" rm --force --volumes "$project-alone"
  "$engine" network rm "${project}_default"
}

read -ra options <<<"${GPUWIRE_BUILD_OPTIONS:-}"
[ -z "${GPUWIRE_BUILD_BASE:-}" ] || options+=(--build-arg "BUILD_BASE=$GPUWIRE_BUILD_BASE")
[ -z "${GPUWIRE_TEST_BASE:-}" ] || options+=(--build-arg "CPU_BASE=$GPUWIRE_TEST_BASE")
echo "== Building the image with $engine (minutes the first time)"
quietly "$engine" build --target cpu --tag localhost/gpuwire:cpu "${options[@]}" .
make_test_tree "$GPUWIRE_TEST_TREE"
add_java_runtime "$GPUWIRE_TEST_TREE"
chmod -R a+rX "$GPUWIRE_TEST_TREE"
AT_EXIT+=(take_down)

echo "== The image alone, as another user, with a read-only root and 64 MB of shared memory"
quietly "$engine" run --detach --name "$project-alone" --network none --user 4321:4321 --read-only \
  --shm-size 64m --cap-drop ALL localhost/gpuwire:cpu --insecure
await_health "$project-alone"
quietly "$engine" exec "$project-alone" gpuwire doctor
quietly "$engine" stop "$project-alone"
[ "$("$engine" wait "$project-alone")" = 0 ] || fail "The server did not stop cleanly."

echo "== The stack, and its secrets after a restart"
quietly compose up --detach --no-build gpuwire
server="$(container_of gpuwire)"
await_health "$server"
token="$("$engine" exec "$server" cat /etc/gpuwire/client/token)"
quietly "$engine" restart "$server"
await_health "$server"
expect "$token" "$engine" exec "$server" cat /etc/gpuwire/client/token

run_client cpp-tests
run_client java-tests
echo "The compose tests have passed."
