file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/codec_gzip_[a-z]+\\.c$")
tracecsv_target(STATIC parsers SOURCES ${sources}
  USES model lib::jansson lib::csv lib::sqlite3 lib::archive lib::zstd lib::lzma lib::z)

if(TARGET lib::isal)
  target_sources(parsers PRIVATE input/codec_gzip_isal.c)
  target_link_libraries(parsers PUBLIC lib::isal)
else()
  message(STATUS "Without ISA-L (libisal-dev): zlib will inflate, at about a third of the speed")
  target_sources(parsers PRIVATE input/codec_gzip_zlib.c)
endif()

# The matcher is compiled again for AVX2 and for AVX-512; the program chooses at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tracecsv_target(OBJECT matcher_avx2 SOURCES chrome/matcher.c)
  target_compile_options(matcher_avx2 PRIVATE -DMATCHER_AVX2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  tracecsv_target(OBJECT matcher_avx512 SOURCES chrome/matcher.c)
  target_compile_options(matcher_avx512 PRIVATE -DMATCHER_AVX512 -mavx512bw -mavx512vl -mbmi -mbmi2 -mpopcnt)
  target_sources(parsers PRIVATE $<TARGET_OBJECTS:matcher_avx2> $<TARGET_OBJECTS:matcher_avx512>)
endif()
