# shellcheck shell=bash
# Builds the wheels that PyPI takes, and the source archive that goes with them. `dev` sources this.
# shellcheck source=packaging/wheel/toolchain.sh
source packaging/wheel/toolchain.sh

# See NOTICE.
gather_notices() {
  local package
  rm -rf "$1"
  for package in "${SOURCE_PACKAGES[@]}"; do
    install -D -m 644 -t "$1/$package" "$CROSS/sources/$package/debian/copyright"
    find "$CROSS/sources/$package" -maxdepth 1 \( -name 'LICENSE*' -o -name COPYING \) -exec cp -t "$1/$package" {} +
  done
  cp "$CROSS"/sources/libcsv/{COPYING.LESSER,libcsv.c,csv.h} "$1/libcsv"
  install -D -m 644 -t "$1/zig" "$(zig_folder)/LICENSE"
}

# build_wheel PLATFORM FOLDER
build_wheel() {
  use_platform "$1"
  local host=linux-$ARCH plain=$PREFIX/wheel
  [[ $SYSTEM == linux ]] || host=macosx-11.0-arm64
  gather_notices "$PREFIX/notices"
  rm -rf "$plain"
  _PYTHON_HOST_PLATFORM=$host python3 -m build --wheel --no-isolation --outdir "$plain" \
    -Cbuild-dir="$PREFIX/build" -Cinstall.strip=false -Ccmake.define.CMAKE_TOOLCHAIN_FILE="$TOOLCHAIN" \
    -Ccmake.define.TRACECSV_NOTICES="$PREFIX/notices" >"$PREFIX/wheel.log" 2>&1 || { tail -n 40 "$PREFIX/wheel.log" && exit 1; }
  if [[ $SYSTEM == linux ]]; then # auditwheel gives the oldest tag that the program's needs allow
    auditwheel repair --wheel-dir "$2" "$plain"/*.whl
    ls "$2"/*manylinux_2_17_"$ARCH"*.whl >/dev/null
  else
    install -D -m 644 -t "$2" "$plain"/*.whl
  fi
}

# build_wheels FOLDER PLATFORM...
build_wheels() {
  local platform
  need_python build scikit-build-core auditwheel patchelf
  for platform in "${@:2}"; do
    [[ $platform =~ ^(x86_64-linux|aarch64-linux|aarch64-macos)$ ]] ||
      { echo "The platforms are x86_64-linux, aarch64-linux and aarch64-macos, not $platform" >&2 && exit 2; }
    build_wheel "$platform" "$1"
  done
  python3 -m build --sdist --no-isolation --outdir "$1" >/dev/null
}
