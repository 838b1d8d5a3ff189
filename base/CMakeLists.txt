file(GLOB sources CONFIGURE_DEPENDS *.c)
tracecsv_target(STATIC base SOURCES ${sources} USES Threads::Threads m)
