# shellcheck shell=bash
build_cpp "${SERVER_TARGETS[@]}"
build_java
echo
start_best_server "$BUILD"
echo
run_digits_demo "$BUILD"

tree="${BUILD#"$PWD"/}"
cat <<END

To run a program of your own, start a server:

  $tree/bin/gpuwired --backend=$BACKEND

Then, in another terminal, use gpuwire's jar in place of JCuda's:

  ./dev run java -cp $tree/java/gpuwire-jcuda-all.jar client-java/examples/Hello.java

Or run a C++ program that is linked to NVIDIA's shared libraries on gpuwire's:

  ./dev dist
  LD_LIBRARY_PATH=dist/lib/compat ./your-program

Both look for the server at 127.0.0.1:7447, unless GPUWIRE_SERVER=HOST:PORT is set.
END
