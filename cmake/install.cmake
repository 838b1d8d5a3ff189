# What cmake --install and the Debian package hold. The wheel takes only the component "tracecsv".
include(GNUInstallDirs)
if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR}) # which pip puts on the PATH
endif()
install(TARGETS tracecsv COMPONENT tracecsv)
if(SKBUILD AND TRACECSV_NOTICES) # a folder with the licences of the libraries that are linked in
  install(DIRECTORY ${TRACECSV_NOTICES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT tracecsv)
endif()
if(TRACECSV_ALONE OR TRACECSV_FUZZ)
  return()
endif()

add_subdirectory(packaging)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(TARGET tracebench)
  install(TARGETS tracebench)
endif()

if(TARGET traceprof)
  install(TARGETS traceprof)
  install(FILES workloads/engine/profiler/traceprof.h TYPE INCLUDE)
  # The package files find the rest from their own place, so an installation can be moved.
  file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(packaging/traceprof.pc.in packaging/traceprof.pc @ONLY)
  configure_file(packaging/traceprof-config.cmake.in packaging/traceprof-config.cmake @ONLY)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(packaging/traceprof-config-version.cmake COMPATIBILITY SameMajorVersion)
  set(made ${PROJECT_BINARY_DIR}/packaging)
  install(FILES ${made}/traceprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  install(FILES ${made}/traceprof-config.cmake ${made}/traceprof-config-version.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/traceprof)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tracecsv developers")
set(CPACK_PACKAGE_DESCRIPTION "Reads the traces and tables that the PyTorch profiler writes.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS zlib1g-dev) # to link the profiler library
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian_layout.cmake)
include(CPack)
