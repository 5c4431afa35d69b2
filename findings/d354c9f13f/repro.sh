#!/bin/sh
# naga-wgsl: panics at image.rs:93
#
# Seen on glslc-2026.3 -Os + naga-wgsl-31.0.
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
    [ $status -eq 0 ] || [ "$failing" -ne 1 ] || finish 0 "pass (the source, which may be invalid, was refused)"
    [ $status -eq 0 ] || finish "$failing" "rejected (expected success)"
}

cp "$here/shader.comp" . || exit 2

# Step 1: glslc 2026.3 2fbab0561c3cc466e992a954e9e33e2cf8c94555
given=${STEP1:-}
if [ -n "$given" ]; then locate "$given"; else locate /path/to/glslc '2026.3 2fbab0561c3cc466e992a954e9e33e2cf8c94555'; fi
step 2 --target-env=vulkan1.1 -Os -o 1-shader.spv shader.comp

# Step 2: naga through WGSL 31.0
given=${1:-${STEP2:-}}
# It is the crate's version, or the folder of a checkout.
case $given in
    '') crate="version = '~31.0'" ;;
    /*) crate="path = '$given'" ;;
    */*) crate="path = '$from/$given'" ;;
    *) crate="version = '~$given'" ;;
esac
mkdir -p library && cp "$here/translate.rs" library/main.rs || exit 2
cat >library/Cargo.toml <<EOF
package = { name = "step", version = "0.0.0", edition = "2021" }
bin = [{ name = "step", path = "main.rs" }]
dependencies.naga = { $crate, features = ["spv-in", "spv-out", "wgsl-in", "wgsl-out"] }
profile.dev.debug = false
[workspace]
EOF
cargo build --quiet --manifest-path library/Cargo.toml || finish 2 "unsupported (cargo could not build naga)"
program=${CARGO_TARGET_DIR:-library/target}/debug/step
step 1 1-shader.spv 2-shader.spv
finish 0 "pass (the source was compiled)"