# shellcheck shell=bash
# A compiler for another platform, and static builds of tracecsv's libraries for it. `dev` sources this.
# The compiler is zig's, which links against an old glibc and knows macOS. The libraries are Debian's sources.

SOURCE_PACKAGES=(jansson libcsv zlib libisal libzstd xz-utils libarchive sqlite3)
CROSS=$PWD/build-cross

# own_apt deb|deb-src ARG...: apt-get with lists of its own in the current folder, so the system's stay as they are.
own_apt() {
  mkdir -p lists/partial cache/archives/partial && touch status
  apt-get indextargets --format "$1 \$(REPO_URI) \$(RELEASE) \$(COMPONENT)" 'Origin: Debian' | sort -u >sources.list
  apt-get -qq -o Dir::Etc::sourcelist="$PWD/sources.list" -o Dir::Etc::sourceparts=- -o Dir::State::lists="$PWD/lists" \
    -o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD/cache" -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# Unpacks each package into $CROSS/sources/NAME.
fetch_sources() (
  [[ ! -d $CROSS/sources ]] || exit 0
  rm -rf "$CROSS/apt" && mkdir -p "$CROSS/apt/sources" && cd "$CROSS/apt" || exit
  own_apt deb-src update
  own_apt deb-src source --download-only "${SOURCE_PACKAGES[@]}"
  for package in "${SOURCE_PACKAGES[@]}"; do
    dpkg-source -q --no-check -x "$package"_*.dsc "sources/$package"
  done
  mv sources "$CROSS"
)

# zig has the headers of macOS's iconv, but no stub to link against.
write_iconv_stub() {
  cat >"$PREFIX/lib/libiconv.tbd" <<END
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: '/usr/lib/libiconv.2.dylib'
current-version: 7
compatibility-version: 7
exports:
  - targets: [ arm64-macos ]
    symbols: [ _iconv, _iconv_close, _iconv_open ]
...
END
}

zig_folder() {
  python3 -c 'import ziglang; print(ziglang.__path__[0])'
}

write_tools() {
  local zig target=$ARCH-linux-gnu.2.17 system=Linux tool
  [[ $SYSTEM == linux ]] || target=$ARCH-macos.11.0 system=Darwin
  zig=$(zig_folder)/zig
  mkdir -p "$PREFIX"/{bin,include,lib,work}
  for tool in "cc -target $target" ar ranlib; do
    printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$zig" "$tool" >"$PREFIX/bin/${tool%% *}"
  done
  chmod +x "$PREFIX"/bin/*
  [[ $SYSTEM == linux ]] || write_iconv_stub
  cat >"$TOOLCHAIN" <<END
set(CMAKE_SYSTEM_NAME $system)
set(CMAKE_SYSTEM_PROCESSOR $ARCH)
set(CMAKE_C_COMPILER "$PREFIX/bin/cc")
set(CMAKE_AR "$PREFIX/bin/ar")
set(CMAKE_RANLIB "$PREFIX/bin/ranlib")
set(CMAKE_C_FLAGS_INIT "-g0 -UNDEBUG") # or zig would add debug information, and drop assertions
set(CMAKE_EXE_LINKER_FLAGS_INIT "-s -L$PREFIX/lib")
set(CMAKE_INSTALL_NAME_TOOL /bin/false) # only shared libraries need one
set(CMAKE_FIND_ROOT_PATH "$PREFIX")
set(CMAKE_PREFIX_PATH /)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
END
}

# archive NAME ARG...: compiles the sources among the arguments into libNAME.a.
archive() {
  local argument flags=()
  for argument in "${@:2}"; do
    if [[ $argument == -* ]]; then
      flags+=("$argument")
    else
      $CC -O2 -g0 -DNDEBUG "${flags[@]}" -c "$argument" -o "$(basename "$argument").o"
    fi
  done
  $AR rcs "$PREFIX/lib/lib$1.a" ./*.o
}

# cmake_library TARGET [CMAKE ARG...]
cmake_library() {
  cmake -S . -B out --toolchain "$TOOLCHAIN" -DCMAKE_BUILD_TYPE=Release "${@:2}"
  cmake --build out -j "$JOBS" --target "$1"
  find out -name '*.a' -exec cp {} "$PREFIX/lib" \;
}

build_jansson() {
  cmake_library jansson -DJANSSON_BUILD_DOCS=OFF -DJANSSON_WITHOUT_TESTS=ON -DJANSSON_EXAMPLES=OFF
  cp out/include/*.h "$PREFIX/include"
}

build_libcsv() {
  archive csv -I. libcsv.c
  cp csv.h "$PREFIX/include"
}

build_zlib() {
  archive z -std=gnu17 -DHAVE_UNISTD_H -Dfdopen=fdopen ./*.c
  cp zlib.h zconf.h "$PREFIX/include"
}

build_libisal() {
  [[ $SYSTEM == linux ]] || return 0 # its assembly for Arm is written for Linux
  # Two lines are written in a way that only GNU's assembler takes.
  sed -i -E 's/x_dist, uxtw/dist, uxtw/; s/uxtw(\s+read_in_length)/mov\1/' igzip/aarch64/*.S
  make -f Makefile.unx -j "$JOBS" lib units='igzip crc' host_cpu="$ARCH" CC="$CC" AR="$AR"
  cp bin/isa-l.a "$PREFIX/lib/libisal.a"
  cp -rT include "$PREFIX/include/isa-l"
}

build_libzstd() {
  archive zstd lib/common/*.c lib/decompress/*.[cS]
  cp lib/*.h "$PREFIX/include"
}

build_xz-utils() {
  cmake_library liblzma
  cp -r src/liblzma/api/lzma{,.h} "$PREFIX/include"
}

build_libarchive() {
  cmake_library archive_static -DENABLE_{OPENSSL,LIBB2,LZ4,BZip2,LIBXML2,EXPAT,PCREPOSIX,CNG,ICONV,XATTR,ACL,ZSTD}=OFF \
    -DENABLE_{TAR,CPIO,CAT,TEST,WERROR,INSTALL}=OFF
  cp libarchive/archive{,_entry}.h "$PREFIX/include"
}

build_sqlite3() {
  env -u CC -u AR sh -c './configure --disable-tcl --disable-readline && make sqlite3.c'
  archive sqlite3 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_DEFAULT_MEMSTATUS=0 -DSQLITE_ENABLE_LOCKING_STYLE=0 sqlite3.c
  cp sqlite3.h "$PREFIX/include"
}

build_library() {
  local work=$PREFIX/work/$1
  [[ ! -f $work.built ]] || return 0
  echo "Building $1 for $ARCH-$SYSTEM (log: $work.log)" >&2
  rm -rf "$work" && cp -a "$CROSS/sources/$1" "$work"
  (cd "$work" || exit; CC=$PREFIX/bin/cc AR=$PREFIX/bin/ar "build_$1") >"$work.log" 2>&1
  rm -rf "$work" && touch "$work.built"
}

# use_platform x86_64-linux | aarch64-linux | aarch64-macos
# Sets ARCH, SYSTEM, and TOOLCHAIN, the file for CMake. What an earlier call built is kept.
use_platform() {
  local package
  ARCH=${1%-*} SYSTEM=${1#*-} PREFIX=$CROSS/$1 TOOLCHAIN=$CROSS/$1/toolchain.cmake
  need make cmake gcc dpkg-dev nasm tcl
  need_python ziglang==0.17.1
  fetch_sources
  write_tools
  for package in "${SOURCE_PACKAGES[@]}"; do
    build_library "$package"
  done
}
