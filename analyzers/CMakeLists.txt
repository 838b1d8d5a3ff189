file(GLOB sources CONFIGURE_DEPENDS timeline/*.c)
tracecsv_target(STATIC timeline SOURCES ${sources} USES core)

file(GLOB sources CONFIGURE_DEPENDS *.c compare/*.c)
tracecsv_target(STATIC analyzers SOURCES ${sources} USES timeline lib::jansson)

file(GLOB sources CONFIGURE_DEPENDS report/*.c)
foreach(asset page.html page.css page.js)
  set(input ${CMAKE_CURRENT_SOURCE_DIR}/report/web/${asset})
  add_custom_command(OUTPUT ${asset}.c DEPENDS ${input} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${asset}.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  list(APPEND sources ${asset}.c)
endforeach()
tracecsv_target(STATIC report SOURCES ${sources} USES core lib::jansson lib::csv)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
tracecsv_target(STATIC cli SOURCES ${sources} USES analyzers parsers report)
tracecsv_target(PROGRAM tracecsv SOURCES cli/main.c USES cli)
