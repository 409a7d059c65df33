# A server on the CPU backend, with TLS and a tenant that it makes at its first start.
# compose.gpu.yaml puts it on a GPU, and compose.test.yaml shows how a service uses it.
services:
  gpuwire:
    image: localhost/gpuwire:cpu
    build:
      context: ..
      target: cpu
    command: ["--shm_dir=/run/gpuwire"]
    environment:
      GPUWIRE_MAKE_SECRETS: gpuwire localhost
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    stop_grace_period: 40s # Longer than --drain_time.
    volumes:
      - state:/var/lib/gpuwire
      - client:/etc/gpuwire/client
      - shm:/run/gpuwire

volumes:
  state:
  client: # ca.crt and token.
  shm: # Clients that mount it bypass gRPC.
    driver: local
    driver_opts:
      type: tmpfs
      device: tmpfs
      o: size=1g,mode=1777
