# shellcheck shell=bash
# Builds for aarch64 with GCC and Debian's libraries, and runs the tests under qemu-user. Then the same for the
# wheel's program. Further arguments go to CTest.
# The system needs no set-up: each program is started through qemu by name.
need gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user "${TEST_PACKAGES[@]}"
source packaging/wheel/build.sh
root=$CROSS/arm64-root

fetch_root() (
  local package libraries=()
  for package in "${BUILD_PACKAGES[@]}" libcriterion-dev libgomp1; do
    [[ $package != lib* && $package != zlib* ]] || libraries+=("$package")
  done
  rm -rf "$CROSS/apt" && mkdir -p "$CROSS/apt" && cd "$CROSS/apt" || exit
  local arm=(-o APT::Architecture=arm64 -o APT::Architectures=arm64)
  own_apt deb "${arm[@]}" update
  own_apt deb "${arm[@]}" install -y --download-only --no-install-recommends "${libraries[@]}"
  for package in cache/archives/*.deb; do
    dpkg-deb --extract "$package" root
  done
  # shellcheck disable=SC2016 # sh expands these
  find root -type l -lname '/*' -exec sh -c 'ln -sfrn "root$(readlink "$1")" "$1"' sh {} \;
  mv root "$root"
)

# The tests call the programs by name, so a script takes each one's place.
wrap_programs() {
  local program
  for program in "$1"/*; do
    [[ $(head -c 4 "$program") == ?ELF ]] || continue
    install -D -t "$1/.arm" "$program"
    rm "$program"
    # shellcheck disable=SC2016 # the script expands these
    printf '#!/bin/sh\nexec /usr/bin/qemu-aarch64 -L "%s" -0 "$0" "%s" "$@"\n' "$root" "$1/.arm/${program##*/}" >"$program"
    chmod +x "$program"
  done
}

[[ -d $root ]] || fetch_root
export QEMU_LD_PREFIX=$root
aarch64-linux-gnu-gcc --sysroot "$root" -D_GNU_SOURCE -O2 -c tests/outside/arm_exec.c -o "$CROSS/arm_exec.o"
rm -rf "$CROSS"/arm64/bin/*
build "$CROSS/arm64" all -DTRACECSV_WERROR=ON -DTRACECSV_CUDA=OFF -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_SYSROOT="$root" \
  -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DCMAKE_EXE_LINKER_FLAGS="$CROSS/arm_exec.o" \
  -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
wrap_programs "$CROSS/arm64/bin"
"$CROSS/arm64/bin/tracecsv" --version | grep -q 'neon scanner'
ctest --test-dir "$CROSS/arm64" --output-on-failure --no-tests=error "${@:2}"

build_wheels "$SCRATCH/dist" aarch64-linux
python3 -m zipfile -e "$SCRATCH"/dist/*manylinux_2_17_aarch64*.whl "$SCRATCH/unpacked"
program=$(echo "$SCRATCH"/unpacked/*.data/scripts/tracecsv)
chmod +x "$program"
for trace in tests/data/real/*/; do
  cmp <(qemu-aarch64 "$program" -q "$trace" --by shape --columns all) <(tracecsv -q "$trace" --by shape --columns all)
done
