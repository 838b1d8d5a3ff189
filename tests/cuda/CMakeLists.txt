# test_cuda needs no GPU. The tests that need a device are those in device/ and all of tests/engine: they run
# as `gpu` on a real one, and as `gpu_emulated` anywhere.
function(add_cuda_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} test_support workloads parsers)
  add_dependencies(${name} tracecsv tracebench)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
add_cuda_program(test_cuda ${sources})
add_test(NAME cuda COMMAND test_cuda)

file(GLOB sources CONFIGURE_DEPENDS device/*.c ../engine/*.c)
add_library(device_tests OBJECT ${sources})
target_link_libraries(device_tests test_support workloads parsers)
target_compile_options(device_tests PRIVATE -USOURCE_DIR -DSOURCE_DIR=".") # they may run on another machine
add_cuda_program(test_gpu $<TARGET_OBJECTS:device_tests>)
add_cuda_program(with_gpu with_gpu.c)
add_test(NAME gpu COMMAND with_gpu $<TARGET_FILE:test_gpu> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)

# The kernels, by the host's compiler. A misaligned vector or an index beyond an array traps, as on a GPU.
enable_language(CXX)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/workloads/engine/cuda/kernels/*.cu emulator/*.cu)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS
  "-xc++;-std=c++17;-O2;-fno-strict-aliasing;-fsanitize=alignment,bounds;-fsanitize-undefined-trap-on-error")
file(GLOB sources CONFIGURE_DEPENDS emulator/*.c)
add_library(emulator OBJECT ${sources} ${kernels})
target_include_directories(emulator PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/emulator/include>)
target_compile_options(emulator PRIVATE -U_FORTIFY_SOURCE) # its longjmp refuses to change stacks
target_link_libraries(emulator cuda_headers)

# The emulator's objects come first, so the linker takes neither the real kernels nor the real runtime.
add_cuda_program(test_gpu_emulated $<TARGET_OBJECTS:device_tests> $<TARGET_OBJECTS:emulator>)
add_executable(tracebench_emulated ${PROJECT_SOURCE_DIR}/bench/main.c $<TARGET_OBJECTS:emulator>)
target_link_libraries(tracebench_emulated bench)
add_dependencies(test_cuda tracebench_emulated)
foreach(program test_gpu_emulated tracebench_emulated)
  set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_options(${program} PRIVATE -Wl,--wrap=dlopen)
endforeach()
add_test(NAME gpu_emulated COMMAND test_gpu_emulated WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(gpu_emulated PROPERTIES ENVIRONMENT TRACEBENCH_TEST_DEVICE=cuda)
