#!/bin/sh
# naga: an out parameter with a short-circuit operator gives a wrong value
#
# Seen with naga 31.0.
#
#     sh repro.sh [COMPILER [DEVICE]]
#
# COMPILER is a glslc or glslang program; or naga@VERSION, or the folder of a
# checkout of that crate, either of which cargo then builds with compile.rs.
# DEVICE is words of the name of the Vulkan device that runs the module.
# Exit status 0: the compiler is right; 1: it is wrong; 2: it could not be tried.
# shellcheck disable=SC2016 # Options are quoted so that nothing in them expands.

compiler=${1:-}
if [ -z "$compiler" ]; then
    compiler=naga@31.0
fi

finish() {
    echo "result: $2"
    exit "$1"
}

here=$(cd "$(dirname "$0")" && pwd) || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
case $compiler in /*) ;; */*) compiler=$PWD/$compiler ;; esac
cp "$here/shader.comp" "$work" && cd "$work" || exit 2

# Makes a program that takes glslc's flags, out of the library at $1.
build_library() {
    cp "$here/compile.rs" . || exit 2
    cat >Cargo.toml <<EOF
package = { name = "compile", version = "0.0.0", edition = "2021" }
bin = [{ name = "compile", path = "compile.rs" }]
dependencies.naga = { $1, features = ["glsl-in", "spv-out"] }
profile.dev.debug = false
[workspace]
EOF
    cargo build --quiet || finish 2 "unsupported (cargo could not build naga)"
    compiler=${CARGO_TARGET_DIR:-$work/target}/debug/compile
}
case $compiler in
    naga@*) build_library "version = '~${compiler#*@}'" ;;
    *) if [ -d "$compiler" ]; then build_library "path = '$compiler'"; fi ;;
esac
command -v "$compiler" >/dev/null || finish 2 "unsupported ($compiler is not installed)"
device=${2:-}

version=$("$compiler" --version | head -n 1)
echo "compiler: $version"
case $version in
    Glslang*) set -- -V -C --quiet --target-env vulkan1.1 ;;
    *) set -- --target-env=vulkan1.1 ;;
esac
set -- "$@" -o shader.spv shader.comp

printf '%s\n' "command: $compiler $*"
timeout "${REPRO_SECONDS:-60}" "$compiler" "$@" >log 2>&1
status=$?
echo "--- build log ---"
cat log
echo "--- end of build log ---"
[ $status -ne 124 ] || finish 1 "hang (out of time)"
# Above 128 and below 193 is death by a signal, and 101 is a Rust panic.
if [ $status -eq 101 ] || { [ $status -gt 128 ] && [ $status -lt 193 ]; }; then
    finish 1 "crash (exit status $status)"
fi
! grep -aq "extension not supported" log || finish 2 "unsupported (the compiler lacks an extension)"
! grep -aq "succeeded but failed to optimize" log || finish 1 "invalid-spirv (the optimiser refused the module)"
[ $status -eq 0 ] || finish 1 "rejected (expected success)"

"${CC:-cc}" "$here/run.c" -lvulkan -o run || finish 2 "unsupported (run.c needs libvulkan-dev)"
./run ${device:+"$device"}
