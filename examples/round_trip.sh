#!/usr/bin/env bash
# Takes a greeting to the GPU and back with grpcurl and jq, on a server without TLS.
# The server has reflection, so this needs no files. Arguments are passed on to grpcurl.
set -euo pipefail
options=(-plaintext "$@")

# call SERVICE/METHOD JSON: fails if the call's CUDA status is not zero.
call() {
  grpcurl "${options[@]}" -d "$2" "${GPUWIRE_SERVER:-127.0.0.1:7447}" "gpuwire.v1.$1" |
    jq 'if .status.code then .status | halt_error(1) else . end'
}

session="$(call SessionService/OpenSession '{}' | jq -r .token)"
options+=(-rpc-header "gpuwire-session: $session")
trap 'call SessionService/CloseSession {} >/dev/null' EXIT

bytes="$(printf 'Hello from the GPU' | base64)"
address="$(call MemoryService/Malloc '{"size": 18}' | jq .devPtr)"
call MemoryService/CopyToDevice "{\"dst\": $address, \"src\": \"$bytes\", \"count\": 18}" >/dev/null
call MemoryService/CopyFromDevice "{\"src\": $address, \"count\": 18}" | jq -r '.dst | @base64d'
