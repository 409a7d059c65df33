# shellcheck shell=bash
# Installs environment.yml into .env/ when it is missing or out of date, and activates it.
# Sourced with ROOT set to the checkout.

ENV_DIR="$ROOT/.env"

install_environment() {
  local tool
  for tool in micromamba mamba conda; do
    command -v "$tool" >/dev/null || continue
    echo "Installing the toolchain into .env/ with $tool (once)..."
    rm -rf "$ENV_DIR"
    case "$tool" in
      micromamba) micromamba create --yes --quiet --prefix "$ENV_DIR" --file "$ROOT/environment.yml" ;;
      *) CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$tool" env create --quiet --prefix "$ENV_DIR" --file "$ROOT/environment.yml" ;;
    esac
    cp "$ROOT/environment.yml" "$ENV_DIR/installed.yml"
    return
  done
  echo "gpuwire gets its toolchain from conda-forge and needs micromamba, mamba or conda on PATH." >&2
  echo "Install one (micromamba is a single file and needs no root), then run this again:" >&2
  echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
  exit 1
}

cmp -s "$ROOT/environment.yml" "$ENV_DIR/installed.yml" || install_environment

export PATH="$ENV_DIR/bin:$PATH"
export JAVA_HOME="$ENV_DIR/lib/jvm"
export CC="$ENV_DIR/bin/x86_64-conda-linux-gnu-gcc"
export CXX="$ENV_DIR/bin/x86_64-conda-linux-gnu-g++"
export CMAKE_PREFIX_PATH="$ENV_DIR:$ENV_DIR/targets/x86_64-linux"
export CMAKE_GENERATOR=Ninja
export CMAKE_CXX_COMPILER_LAUNCHER=ccache
export LDFLAGS="-Wl,-rpath,$ENV_DIR/lib -Wl,-rpath-link,$ENV_DIR/lib -Wl,--as-needed"
export CCACHE_BASEDIR="$ROOT"
unset CFLAGS CXXFLAGS CPPFLAGS

# conda-forge's Java trusts only its own list of authorities, which lacks any that the machine adds.
if [ -r /etc/ssl/certs/java/cacerts ]; then
  export MAVEN_OPTS="-Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts ${MAVEN_OPTS:-}"
fi
