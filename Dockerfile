# Targets: cuda (the default) and cpu are servers; jar is the Java client, for --output.

# It needs bash, micromamba and the system's certificates.
ARG BUILD_BASE=docker.io/mambaorg/micromamba:2-debian12-slim
# These need sh, coreutils and glibc 2.28 or later; CUDA_BASE also libstdc++ and zlib.
ARG CPU_BASE=docker.io/library/debian:bookworm-slim
ARG CUDA_BASE=docker.io/library/debian:bookworm-slim

FROM ${BUILD_BASE} AS builder
USER 0
WORKDIR /src
COPY dev environment.yml ./
COPY scripts/env.sh scripts/

FROM builder AS jar-build
COPY . .
RUN ./dev jar

FROM scratch AS jar
COPY --from=jar-build /src/build/jar/ /

FROM builder AS toolchain
RUN ./dev run true

FROM toolchain AS server-build
COPY CMakeLists.txt LICENSE ./
COPY deploy/gpuwired.service deploy/grafana-dashboard.json deploy/
COPY scripts/common.sh scripts/building.sh scripts/relocating.sh scripts/
COPY scripts/commands/dist.sh scripts/commands/
COPY cmake cmake
COPY common common
COPY proto proto
COPY client-cpp client-cpp
COPY server server
RUN ./dev dist native && rm -r build dist/include dist/lib/cmake dist/lib/compat dist/lib/libgpuwire.so

# Any user may own the volumes that start as copies of these two folders.
FROM server-build AS root
COPY deploy/image/start.sh /image/opt/gpuwire/bin/gpuwire-start
RUN cp -r dist/. /image/opt/gpuwire \
 && install -d -m 1777 /image/var/lib/gpuwire /image/etc/gpuwire/client

FROM toolchain AS nvidia
RUN mkdir -p /opt/cuda/lib \
 && cp -rL .env/targets/*/include /opt/cuda \
 && cp -P .env/lib/libcudnn*.so.* .env/targets/*/lib/libcudart.so.* .env/targets/*/lib/libcublas*.so.* \
      .env/targets/*/lib/libnvrtc.so.* .env/targets/*/lib/libnvrtc-builtins.so.* /opt/cuda/lib

FROM ${CPU_BASE} AS cpu
COPY --from=root /image/ /
ENV PATH=/opt/gpuwire/bin:/usr/local/bin:/usr/bin:/bin
USER 7447:7447
VOLUME /var/lib/gpuwire
EXPOSE 7447
HEALTHCHECK --interval=5s --start-period=1m CMD ["gpuwire", "health", "--server=127.0.0.1:7448", "--tls=off"]
ENTRYPOINT ["gpuwire-start", "--backend=cpu"]

# The container runtime adds the driver, which some put in /usr/local/nvidia.
FROM ${CUDA_BASE} AS cuda
COPY --from=nvidia /opt/cuda /opt/cuda
COPY --from=root /image/ /
ENV PATH=/opt/gpuwire/bin:/usr/local/bin:/usr/bin:/bin \
    LD_LIBRARY_PATH=/opt/cuda/lib:/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 7447:7447
VOLUME /var/lib/gpuwire
EXPOSE 7447
HEALTHCHECK --interval=5s --start-period=1m CMD ["gpuwire", "health", "--server=127.0.0.1:7448", "--tls=off"]
ENTRYPOINT ["gpuwire-start", "--backend=cuda"]
