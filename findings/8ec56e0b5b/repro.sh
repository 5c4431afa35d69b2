#!/bin/sh
# ocloc: any on int2 crashes the kernel
#
# Seen with Intel graphics compiler for tgllp 22.43.24595.
#
#     sh repro.sh [COMPILER]
#
# Exit status 0: the compiler is right; 1: it is wrong; 2: it could not be tried.
# shellcheck disable=SC2016 # Options are quoted so that nothing in them expands.

compiler=${1:-}
if [ -z "$compiler" ]; then
    compiler=ocloc
fi

finish() {
    echo "result: $2"
    exit "$1"
}

here=$(cd "$(dirname "$0")" && pwd) || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
case $compiler in /*) ;; */*) compiler=$PWD/$compiler ;; esac
cp "$here/kernel.cl" "$work" && cd "$work" || exit 2
command -v "$compiler" >/dev/null || finish 2 "unsupported ($compiler is not installed)"

set -- compile -file kernel.cl -device tgllp -out_dir output -options -cl-opt-disable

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
if grep -aqE '^(IGC: Internal Compiler Error|\[0\]: /|PLEASE submit a bug report|LLVM ERROR: )' log; then
    finish 1 "crash (the compiler caught it)"
fi
[ $status -eq 0 ] || finish 1 "rejected (expected success)"
finish 0 "pass (the source was compiled)"
