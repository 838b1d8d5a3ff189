file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
tracecsv_target(STATIC pipeline SOURCES ${sources} USES analyzers parsers)
