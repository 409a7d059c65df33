# shellcheck shell=bash
# The tools come from conda-forge, into folders of the checkout. Sourced with ROOT set to that.

MACHINE="$(uname -m)"

# install_environment FOLDER: makes it hold what the environment file on standard input lists.
install_environment() {
  local wanted tool printed draft="$1.yml"
  wanted="$(cat)"
  [ "$MACHINE" != aarch64 ] || wanted="${wanted//_linux-64=/_linux-aarch64=}"
  [ "$wanted" != "$(cat "$1/installed.yml" 2>/dev/null)" ] || return 0
  for tool in micromamba mamba conda; do
    command -v "$tool" >/dev/null || continue
    echo "Installing tools into ${1#"$ROOT"/}/ with $tool (once)..."
    rm -rf "$1"
    echo "$wanted" >"$draft"
    if ! printed="$(CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$tool" env create --prefix "$1" --file "$draft" 2>&1)"; then
      tail -n 30 <<<"$printed" >&2
      exit 1
    fi
    mv "$draft" "$1/installed.yml"
    return
  done
  echo "gpuwire gets its toolchain from conda-forge and needs micromamba, mamba or conda on PATH." >&2
  echo "Install one (micromamba is a single file and needs no root), then run this again:" >&2
  echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
  exit 1
}

# use_toolchain COMMAND: installs and activates what that command of ./dev needs.
use_toolchain() {
  local for_the_jar='^[a-z]|- (gxx_|sysroot_|(cmake|ninja|ccache|libprotobuf|libabseil|zlib|openjdk|maven)=)'
  if [[ "$1" == jar && ! -d "$ROOT/.env" ]]; then
    ENV_DIR="$ROOT/.env-jar"
    install_environment "$ENV_DIR" < <(grep -E "$for_the_jar" "$ROOT/environment.yml")
  else
    ENV_DIR="$ROOT/.env"
    install_environment "$ENV_DIR" <"$ROOT/environment.yml"
  fi

  export PATH="$ENV_DIR/bin:$PATH"
  export JAVA_HOME="$ENV_DIR/lib/jvm"
  export CC="$ENV_DIR/bin/$MACHINE-conda-linux-gnu-gcc"
  export CXX="$ENV_DIR/bin/$MACHINE-conda-linux-gnu-g++"
  export CMAKE_PREFIX_PATH="$ENV_DIR:$ENV_DIR/targets/${MACHINE/aarch64/sbsa}-linux"
  export CMAKE_GENERATOR=Ninja
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export LDFLAGS="-Wl,-rpath,$ENV_DIR/lib -Wl,-rpath-link,$ENV_DIR/lib -Wl,--as-needed"
  export CCACHE_BASEDIR="$ROOT"
  unset CFLAGS CXXFLAGS CPPFLAGS

  # conda-forge's Java trusts only its own list of authorities, which lacks any that the machine adds.
  if [ -r /etc/ssl/certs/java/cacerts ]; then
    export MAVEN_OPTS="-Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts ${MAVEN_OPTS:-}"
  fi
}

# Puts what checks the chart and the examples on PATH, behind the toolchain.
use_outside_tools() {
  install_environment "$ROOT/.env-tools" <"$ROOT/tests/environment.yml"
  PATH="$ENV_DIR/bin:$ROOT/.env-tools/bin:$PATH"
}
