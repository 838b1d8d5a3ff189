file(GLOB sources CONFIGURE_DEPENDS *.c)
tracecsv_target(STATIC model SOURCES ${sources} USES base)
