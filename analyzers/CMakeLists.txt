file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
tracecsv_target(STATIC analyzers SOURCES ${sources} USES model lib::jansson)
