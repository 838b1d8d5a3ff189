add_compile_options($<$<COMPILE_LANGUAGE:C>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>) # traces name lines by their path in the project
add_subdirectory(engine/jit/script)
if(TRACECSV_FUZZ)
  return()
endif()
add_subdirectory(engine/profiler)

find_c_library(dnnl dnnl.h)
find_package(OpenMP QUIET COMPONENTS C)
if(NOT TARGET lib::dnnl OR NOT TARGET OpenMP::OpenMP_C)
  message(NOTICE "Without oneDNN (libdnnl-dev) and OpenMP: tracebench is left out")
  return()
endif()

add_subdirectory(engine)
file(GLOB sources CONFIGURE_DEPENDS *.c)
tracecsv_target(STATIC workloads SOURCES ${sources} USES engine lib::z)
add_subdirectory(${PROJECT_SOURCE_DIR}/bench ${PROJECT_BINARY_DIR}/tracebench)
