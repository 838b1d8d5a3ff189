file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB assets CONFIGURE_DEPENDS web/*.html web/*.css web/*.js)
foreach(input ${assets})
  get_filename_component(asset ${input} NAME)
  add_custom_command(OUTPUT ${asset}.c DEPENDS ${input} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${asset}.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  list(APPEND sources ${asset}.c)
endforeach()
tracecsv_target(STATIC render SOURCES ${sources} USES model lib::jansson lib::csv lib::z)
