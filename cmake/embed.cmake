# A script that turns the file INPUT into the C source OUTPUT, as a string named for it: page.css is PAGE_CSS.
get_filename_component(name ${INPUT} NAME)
string(MAKE_C_IDENTIFIER ${name} name)
string(TOUPPER ${name} name)
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE ".." "\\\\x\\0" bytes ${bytes})
file(WRITE ${OUTPUT} "const char ${name}[] = \"${bytes}\";\n")
