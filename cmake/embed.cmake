# Run as a script: writes OUTPUT, a C file that holds every file of FOLDER as the table NAME.
# The hashes are the files' ETags, and also tell compiler caches that the content has changed.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(index 0)
foreach(name ${names})
  file(SHA256 ${FOLDER}/${name} hash)
  string(SUBSTRING ${hash} 0 16 tag)
  set(label ${NAME}_${index})
  string(APPEND data
    "__asm__(\".pushsection .rodata\\n${label}: .incbin \\\"${FOLDER}/${name}\\\"\\n\"\n"
    "        \"${label}_end: .popsection\");\n"
    "extern const char ${label}[] HIDDEN, ${label}_end[] HIDDEN;\n")
  string(APPEND rows "    {\"${name}\", ${label}, ${label}_end, \"${tag}\"},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT}
  "#include \"npuscope/http/server.h\"\n"
  "#define HIDDEN __attribute__((visibility(\"hidden\")))\n"
  "${data}const struct static_file ${NAME}[] = {\n${rows}    {0}};\n")
