#!/bin/sh
# spirv-opt: x - y on float16_t with -x on float16_t and an element-wise matrix operation: makes invalid SPIR-V: Expected int scalar or vector type as Result Type: IAdd
#
# Seen with glslc 2026.3 2fbab0561c3cc466e992a954e9e33e2cf8c94555.
#
#     sh repro.sh [COMPILER]
#
# COMPILER is a glslc or glslang program.
# Exit status 0: the compiler is right; 1: it is wrong; 2: it could not be tried.
# shellcheck disable=SC2016 # Options are quoted so that nothing in them expands.

compiler=${1:-}
if [ -z "$compiler" ]; then
    compiler=glslc
    # The version that fails is preferred, on PATH or where `warpsmith drivers install` puts it.
    for program in "$compiler" "${XDG_DATA_HOME:-$HOME/.local/share}"/warpsmith/drivers/*/bin/"$compiler"; do
        "$program" --version 2>/dev/null | head -n 1 | grep -qF -- '2026.3 2fbab0561c3cc466e992a954e9e33e2cf8c94555' && compiler=$program && break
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
command -v "$compiler" >/dev/null || finish 2 "unsupported ($compiler is not installed)"

version=$("$compiler" --version | head -n 1)
echo "compiler: $version"
case $version in
    Glslang*) set -- -V -C --quiet --target-env vulkan1.3 -Os ;;
    *) set -- --target-env=vulkan1.3 -O ;;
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
"$validator" --target-env vulkan1.3 shader.spv >log 2>&1 && finish 0 "pass (the module is valid)"
cat log
! grep -aq "Invalid capability operand" log || finish 2 "unsupported (set SPIRV_VAL to a newer spirv-val)"
finish 1 "invalid-spirv (expected a valid module)"
