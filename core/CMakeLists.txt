file(GLOB sources CONFIGURE_DEPENDS *.c)
tracecsv_target(STATIC core SOURCES ${sources} USES Threads::Threads m)
