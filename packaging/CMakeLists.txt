tracecsv_target(STATIC manual SOURCES manual.c man_page.c completions.c USES model)

# Builds and runs describe_PROGRAM.c, which links the further arguments, and installs what it writes.
function(add_manual program)
  tracecsv_target(PROGRAM describe_${program} SOURCES describe_${program}.c USES manual ${ARGN})
  set(here ${CMAKE_CURRENT_BINARY_DIR})
  set_target_properties(describe_${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${here})
  add_custom_command(OUTPUT ${program}.1 ${program}.bash _${program}
    COMMAND describe_${program} DEPENDS describe_${program})
  add_custom_target(${program}_manual ALL DEPENDS ${program}.1)
  install(FILES ${here}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${here}/${program}.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME ${program})
  install(FILES ${here}/_${program} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endfunction()

add_manual(tracecsv cli)
if(TARGET tracebench)
  add_manual(tracebench bench)
endif()
