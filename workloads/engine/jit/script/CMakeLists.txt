file(GLOB sources CONFIGURE_DEPENDS *.c)
tracecsv_target(STATIC script SOURCES ${sources} USES model)
