# CPack runs this on the staged files. Debian's zsh looks in vendor-completions, and its man pages are gzipped.
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
if(EXISTS ${share}/zsh/site-functions)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
file(GLOB pages ${share}/man/man1/*.1)
execute_process(COMMAND gzip -9n ${pages})
