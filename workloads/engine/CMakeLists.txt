file(GLOB sources CONFIGURE_DEPENDS *.c ops/*.c cpu/*.c jit/*.c)
tracecsv_target(STATIC engine SOURCES ${sources} USES model traceprof lib::dnnl lib::jansson lib::z OpenMP::OpenMP_C)
target_compile_options(engine PRIVATE -Wno-missing-field-initializers) # an op's row names only what it has

# The kernels are compiled once for each instruction set; the back end chooses at run time.
file(GLOB kernel_sources CONFIGURE_DEPENDS cpu/kernels/*.c)
function(add_cpu_kernels set)
  tracecsv_target(OBJECT kernels_${set} SOURCES ${kernel_sources})
  string(TOUPPER ${set} upper)
  target_compile_options(kernels_${set} PRIVATE -O3 -fopenmp-simd -fno-math-errno -fno-trapping-math -DKERNELS_${upper} ${ARGN})
  target_sources(engine PRIVATE $<TARGET_OBJECTS:kernels_${set}>)
endfunction()
add_cpu_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_kernels(avx2 -mavx2 -mfma)
  add_cpu_kernels(avx512 -mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mprefer-vector-width=512)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cuda/CMakeLists.txt)
  add_subdirectory(cuda)
else()
  target_sources(engine PRIVATE cuda/absent.c)
endif()
