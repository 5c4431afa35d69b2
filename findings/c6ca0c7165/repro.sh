#!/bin/sh
# rusticl: a wrong value from code that calls mad_sat, convert_long
#
# Seen on rusticl-26.2.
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
"${CC:-cc}" "$here/repro.c" -lOpenCL -o run || finish 2 "unsupported (repro.c needs the headers of OpenCL)"
export RUSTICL_ENABLE=llvmpipe
launcher=
for library in "$DRIVERS"/mesa/debian/usr/lib/x86_64-linux-gnu/libRusticlOpenCL.so.1; do
    if [ -n "${2:-}" ] || [ ! -e "$library" ]; then continue; fi
    export OCL_ICD_VENDORS="$library"
    launcher="$DRIVERS"/mesa/debian/run
    break
done
device=${2:-}
${launcher:+"$launcher"} ./run ${device:+"$device"}
status=$?
[ $status -le 2 ] || finish 1 "crash (exit status $status)"
exit $status