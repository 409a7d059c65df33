# Puts compose.yaml's server on this machine's GPUs. It needs NVIDIA's Container Toolkit.
services:
  gpuwire:
    image: localhost/gpuwire:cuda
    build:
      target: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
