#!/bin/sh
# spirv-opt: a barrier with a loop: aborts: terminate called after throwing an instance of 'std::out_of_range'
#
# Seen on glslang-16.6 + spirv-opt-2026.4 --merge-blocks -O --compact-ids --simplify-instructions --loop-peeling.
#
#     sh repro.sh [PROGRAM [DEVICE]]
#
# PROGRAM replaces the step at fault, and STEP1=PROGRAM, STEP2=PROGRAM and so on replace any step.
# DEVICE is words of the name of the device that takes the last step's code, if one does.
#
# DRIVERS is the folder that `warpsmith drivers install` filled. What is not there is taken from the system.
# Exit status 0: the compiler is right; 1: it is wrong; 2: it could not be tried.
# shellcheck disable=SC2016,SC2043 # Options are quoted so that nothing in them expands, and a list may be of one.

DRIVERS=${DRIVERS:-${XDG_DATA_HOME:-$HOME/.local/share}/warpsmith/drivers}
from=$PWD
here=$(cd "$(dirname "$0")" && pwd) || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2

finish() {
    echo "result: $2"
    exit "$1"
}

# Sets `program` to $1, or else to a program of that name. One whose version holds $2 is preferred.
locate() {
    program=
    case $1 in /*) ;; */*) set -- "$from/$1" "${2:-}" ;; esac
    for other in "$1" "$here/${1##*/}" "${1##*/}" "$DRIVERS"/*/bin/"${1##*/}"; do
        command -v "$other" >/dev/null || continue
        [ -z "${2:-}" ] || "$other" --version 2>/dev/null | grep -qF -- "$2" && program=$other && return
        program=${program:-$other}
    done
    [ -n "$program" ] || finish 2 "unsupported (${1##*/} is not installed)"
}

# Runs `program` with all arguments but the first, which is the exit status to end with if it fails.
step() {
    failing=$1
    shift
    printf '%s\n' "command: $program $*"
    set -- "$program" "$@"
    # Debian's newer programs need the libraries that were unpacked with them.
    case $program in */debian/usr/*) set -- "${program%/debian/usr/*}/debian/run" "$@" ;; esac
    timeout "${REPRO_SECONDS:-60}" "$@" >log 2>&1
    status=$?
    cat log
    [ $status -ne 124 ] || finish "$failing" "hang (out of time)"
    # Above 128 and below 193 is death by a signal, and 101 is a Rust panic.
    if [ $status -eq 101 ] || { [ $status -gt 128 ] && [ $status -lt 193 ]; }; then
        finish "$failing" "crash (exit status $status)"
    fi
    if [ $status -ne 0 ] && grep -aqE '^(IGC: Internal Compiler Error|\[0\]: /|PLEASE submit a bug report)|LLVM ERROR: |error in backend|internal error|assert failure' log; then
        finish "$failing" "crash (the compiler caught it)"
    fi
    [ $status -eq 0 ] || finish "$failing" "rejected (expected success)"
}

cp "$here/shader.comp" . || exit 2

# Step 1: glslang 16.6.0
given=${STEP1:-}
if [ -n "$given" ]; then locate "$given"; else locate /path/to/glslangValidator 16.6.0; fi
step 2 -V -C --quiet --target-env vulkan1.1 -o 1-shader.spv shader.comp

# Step 2: spirv-opt 2026.4
given=${1:-${STEP2:-}}
if [ -n "$given" ]; then locate "$given"; else locate "$DRIVERS"/translators/bin/spirv-opt; fi
step 1 --skip-validation --merge-blocks -O --compact-ids --simplify-instructions --loop-peeling 1-shader.spv -o 2-shader.spv
finish 0 "pass (the source was compiled)"