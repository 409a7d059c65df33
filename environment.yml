# Everything that builds, tests and lints gpuwire. `./dev` installs it into .env/.
channels: [conda-forge]
dependencies:
  # C++ toolchain. The sysroot keeps the binaries running on glibc 2.28.
  - gxx_linux-64=14.4.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - pkg-config=0.29.2
  - patchelf=0.19.2
  # Libraries. proto/wire/grpc_tuning.cc depends on this gRPC version.
  - libgrpc=1.83.1
  - libprotobuf=7.35.1
  - libabseil=20260526.0
  - spdlog=1.17.0
  - prometheus-cpp=1.3.0
  - gtest=1.17.0
  - gmock=1.17.0
  - openblas=0.3.34
  - zlib=1.3.2
  # NVIDIA's headers, and the libraries that the cuda backend loads.
  - cuda-version=13.0
  - cuda-cudart-dev=13.0.96
  - cuda-crt-dev_linux-64=13.0.88
  - cuda-cccl=13.0.85
  - cuda-driver-dev=13.0.96
  - cuda-nvrtc-dev=13.0.88
  - cuda-profiler-api=13.0.85
  - libcublas-dev=13.1.0.3
  - libcudnn-dev=9.17.0.29
  # Java.
  - openjdk=17.0.18
  - maven=3.9.16
  # The proxy that the tests put before two servers.
  - nginx=1.31.1
  # Linters.
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - buf=1.66.0
  - shellcheck=0.11.0
