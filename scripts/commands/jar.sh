# shellcheck shell=bash
# The Java client with its sources and Javadoc. Of the C++ code it needs only protoc's plugin.

[[ "${1:-install}" == install ]] || fail "./dev jar takes nothing, or install and options for Maven."
output="$(dirname "$BUILD")/jar"
if [ "$ENV_DIR" != "$ROOT/.env" ]; then
  BUILD="$(dirname "$BUILD")/plugin"
  configure_once -DGPUWIRE_BUILD_CLIENT=OFF
fi
build_cpp protoc-gen-gpuwire
echo "Building the Java client..."
quietly maven -Prelease -Dmaven.test.skip=true "${@:-package}"
mkdir -p "$output"
cp client-java/target/gpuwire-jcuda-all{,-sources,-javadoc}.jar "$output"
echo "Made ${output#"$PWD"/}/gpuwire-jcuda-all.jar, with its sources and Javadoc beside it."
[ $# = 0 ] || echo "Maven has it as io.gpuwire:gpuwire-jcuda:$VERSION."
