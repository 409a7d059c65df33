# gpuwire's own tests as clients of compose.yaml's server. To test a service of yours, copy this file,
# and give a client your image and command in place of /tree.
x-client: &client
  image: ${GPUWIRE_TEST_BASE:-docker.io/library/debian:bookworm-slim}
  user: "1000:1000"
  depends_on:
    gpuwire:
      condition: service_healthy
  environment:
    GPUWIRE_SERVER: gpuwire:7447
    GPUWIRE_TLS_CA: /etc/gpuwire/client/ca.crt
    GPUWIRE_TOKEN_FILE: /etc/gpuwire/client/token
    GPUWIRE_SHM_DIR: /run/gpuwire
  volumes:
    - client:/etc/gpuwire/client:ro
    - shm:/run/gpuwire
    - ${GPUWIRE_TEST_TREE}:/tree:ro

services:
  cpp-tests:
    <<: *client
    command: [/tree/scripts/as_client.sh, cpp]
  java-tests:
    <<: *client
    command: [/tree/scripts/as_client.sh, java]

networks:
  default:
    internal: true
