file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
tracecsv_target(STATIC cli SOURCES ${sources} USES pipeline render)
tracecsv_target(PROGRAM tracecsv SOURCES main.c USES cli)
