#!/bin/sh
# glslang: a specialization constant: makes invalid SPIR-V: Invalid OpSpecConstantOp opcode: 154
#
# Seen with shaderc 2025.2.
#
#     sh repro.sh [COMPILER]
#
# COMPILER is a glslc or glslang program; or shaderc@VERSION, or the folder of a
# checkout of that crate, either of which cargo then builds with compile.rs.
# Exit status 0: the compiler is right; 1: it is wrong; 2: it could not be tried.
# shellcheck disable=SC2016 # Options are quoted so that nothing in them expands.

compiler=${1:-}
if [ -z "$compiler" ]; then
    compiler=glslc
    # The version that fails is preferred, on PATH or where `warpsmith drivers install` puts it.
    for program in "$compiler" "${XDG_DATA_HOME:-$HOME/.local/share}"/warpsmith/drivers/*/bin/"$compiler"; do
        "$program" --version 2>/dev/null | head -n 1 | grep -qF -- 2023.2-1 && compiler=$program && break
    done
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
dependencies.shaderc = { $1, features = ["build-from-source"] }
profile.dev.debug = false
[workspace]
EOF
    cargo build --quiet || finish 2 "unsupported (cargo could not build shaderc)"
    compiler=${CARGO_TARGET_DIR:-$work/target}/debug/compile
}
case $compiler in
    shaderc@*) build_library "version = '~${compiler#*@}'" ;;
    *) if [ -d "$compiler" ]; then build_library "path = '$compiler'"; fi ;;
esac
command -v "$compiler" >/dev/null || finish 2 "unsupported ($compiler is not installed)"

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

validator=${SPIRV_VAL:-spirv-val}
command -v "$validator" >/dev/null || finish 2 "unsupported ($validator is not installed)"
"$validator" --target-env vulkan1.1 shader.spv >log 2>&1 && finish 0 "pass (the module is valid)"
cat log
! grep -aq "Invalid capability operand" log || finish 2 "unsupported (set SPIRV_VAL to a newer spirv-val)"
finish 1 "invalid-spirv (expected a valid module)"
