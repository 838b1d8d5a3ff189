# shellcheck shell=bash
# tracecsv must compile and link for macOS. Nothing here can run it.
need file
source packaging/wheel/build.sh
build_wheels "$SCRATCH/dist" aarch64-macos
python3 -m zipfile -e "$SCRATCH"/dist/*macosx_11_0_arm64.whl "$SCRATCH/unpacked"
file "$SCRATCH"/unpacked/*.data/scripts/tracecsv | grep -q 'Mach-O 64-bit arm64 executable'
