# Finds a C library by its header and file, as the imported target lib::NAME.
function(find_c_library name header)
  cmake_parse_arguments(PARSE_ARGV 2 LIBRARY "REQUIRED" "PACKAGE" "")
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${name})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    add_library(lib::${name} UNKNOWN IMPORTED)
    set_target_properties(lib::${name} PROPERTIES
      IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
  elseif(LIBRARY_REQUIRED)
    message(FATAL_ERROR "The ${name} library is missing. On Debian and Ubuntu it is ${LIBRARY_PACKAGE}; "
                        "./dev build installs all that is needed.")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_c_library(jansson jansson.h REQUIRED PACKAGE libjansson-dev)
find_c_library(sqlite3 sqlite3.h REQUIRED PACKAGE libsqlite3-dev)
target_link_libraries(lib::sqlite3 INTERFACE m)
find_c_library(csv csv.h REQUIRED PACKAGE libcsv-dev)
find_c_library(z zlib.h REQUIRED PACKAGE zlib1g-dev)
find_c_library(zstd zstd.h REQUIRED PACKAGE libzstd-dev)
find_c_library(lzma lzma.h REQUIRED PACKAGE liblzma-dev)
find_c_library(archive archive.h REQUIRED PACKAGE libarchive-dev)
target_link_libraries(lib::archive INTERFACE lib::zstd lib::lzma lib::z) # for a static one

# The shared libarchive loads libxml2 and ICU, which takes three times as long as reading a small trace. Its tar
# and zip readers need neither, so the static one is taken where it links.
option(TRACECSV_STATIC_ARCHIVE "Link libarchive statically where that works" ON)
find_library(static_archive_LIBRARY libarchive.a)
if(TRACECSV_STATIC_ARCHIVE AND static_archive_LIBRARY AND NOT archive_LIBRARY MATCHES "\\.a$")
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES ${static_archive_LIBRARY} bz2 nettle zstd lzma z)
  check_c_source_compiles("#include <archive.h>
    int main(void) { return archive_read_support_format_zip(0) + archive_read_support_format_tar(0); }"
    STATIC_ARCHIVE_LINKS)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(STATIC_ARCHIVE_LINKS)
    set_target_properties(lib::archive PROPERTIES IMPORTED_LOCATION ${static_archive_LIBRARY})
    target_link_libraries(lib::archive INTERFACE bz2 nettle)
  endif()
endif()
if(APPLE)
  link_libraries(iconv)
  add_compile_definitions(_REENTRANT) # for lgamma_r
endif()
if(TRACECSV_ISAL)
  find_c_library(isal isa-l/igzip_lib.h)
endif()
if(TRACECSV_TESTS)
  find_c_library(criterion criterion/criterion.h)
endif()
