# shellcheck shell=bash
# Builds for aarch64 with GCC and Debian's libraries, and runs the tests under qemu-user. Then the same for the
# wheel's program. PRoot hands each Arm program that a test starts to qemu, so the system needs no set-up.
need gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user proot "${TEST_PACKAGES[@]}"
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
  find root -type l -lname '/*' -exec sh -c 'ln -sfrn "root$(readlink "$1")" "$1"' sh {} \;
  mv root "$root"
)

on_arm() {
  proot -q "qemu-aarch64 -L $root" "$@"
}

[[ -d $root ]] || fetch_root
build "$CROSS/arm64" all -DTRACECSV_WERROR=ON -DTRACECSV_CUDA=OFF -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_SYSROOT="$root" \
  -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;$root" \
  -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
on_arm "$CROSS/arm64/bin/tracecsv" --version | grep -q 'neon scanner'
on_arm ctest --test-dir "$CROSS/arm64" --output-on-failure --no-tests=error

build_wheels "$SCRATCH/dist" aarch64-linux
python3 -m zipfile -e "$SCRATCH"/dist/*manylinux_2_17_aarch64*.whl "$SCRATCH/unpacked"
program=$(echo "$SCRATCH"/unpacked/*.data/scripts/tracecsv)
chmod +x "$program"
for trace in tests/data/real/*/; do
  cmp <(on_arm "$program" -q "$trace" --by shape --columns all) <(tracecsv -q "$trace" --by shape --columns all)
done
