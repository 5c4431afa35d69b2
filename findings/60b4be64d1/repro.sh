#!/bin/sh
# radv: clamp(x, y, z) on int64_t with x + y on int64_t crashes the compiler
#
# Seen on shaderc-2025.2 + radv-26.2/vega10.
#
#     sh repro.sh
#
# DRIVERS is the folder that `warpsmith drivers install` filled. What is not there is taken from the system.
# Exit status 0: the compiler is right; 1: it is wrong; 2: it could not be tried.
# shellcheck disable=SC2016,SC2043 # Options are quoted so that nothing in them expands, and a list may be of one.

DRIVERS=${DRIVERS:-${XDG_DATA_HOME:-$HOME/.local/share}/warpsmith/drivers}
here=$(cd "$(dirname "$0")" && pwd) || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2

finish() {
    echo "result: $2"
    exit "$1"
}
"${CC:-cc}" "$here/repro.c" -lvulkan -o run || finish 2 "unsupported (repro.c needs the headers of vulkan)"
export ACO_DEBUG=validateir,validatera
export AMDGPU_GPU_ID=vega10
export MESA_VK_IGNORE_CONFORMANCE_WARNING=1
export PRELOAD=libamdgpu_noop_drm_shim.so
launcher=
for library in "$DRIVERS"/mesa/debian/usr/share/vulkan/icd.d/radeon_icd.json; do
    if [ -n "${2:-}" ] || [ ! -e "$library" ]; then continue; fi
    export VK_DRIVER_FILES="$library"
    launcher="$DRIVERS"/mesa/debian/run
    break
done
device=${2:-}
${launcher:+"$launcher"} ./run ${device:+"$device"}
status=$?
[ $status -le 2 ] || finish 1 "crash (exit status $status)"
exit $status