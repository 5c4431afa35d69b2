#!/bin/sh
# honeykrisp: pack64(x) on i16vec4: SIGSEGV in libvulkan_asahi.so
#
# Seen on shaderc-2025.2 + honeykrisp-26.2/g13g.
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
export PRELOAD=libasahi_noop_drm_shim.so
launcher=
for library in "$DRIVERS"/mesa/debian/usr/share/vulkan/icd.d/asahi_icd.json; do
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