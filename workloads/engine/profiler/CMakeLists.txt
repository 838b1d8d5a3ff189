# The library takes its text handling from base, but shows a user's program only names that start with
# traceprof_: its objects are joined into one, in which all other names are made local.
set(base ${PROJECT_SOURCE_DIR}/base)
tracecsv_target(OBJECT traceprof_objects USES lib::z
  SOURCES records.c schedule.c trace_writer.c ${base}/error.c ${base}/memory.c ${base}/number.c
          ${base}/system.c ${base}/text.c)
set_target_properties(traceprof_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(traceprof_objects PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
add_custom_command(OUTPUT traceprof.o
  COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:traceprof_objects> -o traceprof.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=traceprof_* traceprof.o
  DEPENDS traceprof_objects $<TARGET_OBJECTS:traceprof_objects> COMMAND_EXPAND_LISTS VERBATIM)

add_library(traceprof STATIC ${CMAKE_CURRENT_BINARY_DIR}/traceprof.o)
set_target_properties(traceprof PROPERTIES LINKER_LANGUAGE C)
target_include_directories(traceprof INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(traceprof INTERFACE z m Threads::Threads)

tracecsv_target(PROGRAM traceprof_example SOURCES example.c USES traceprof)
