# What the build gathers, so that a new resource or command is a new file and nothing else: the
# route tables, the commands, the API description and the viewer.
find_program(NODE NAMES node nodejs REQUIRED)
set(generated ${CMAKE_BINARY_DIR}/generated)

# Adds to TARGET the array NAME, ended by NULL, of one symbol for each file that matches PATTERN.
# In DECLARATION and REFERENCE, % stands for the file's name without its extension.
function(list_symbols target name type pattern declaration reference header)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  foreach(file ${files})
    get_filename_component(stem ${file} NAME_WE)
    string(REPLACE % ${stem} declared ${declaration})
    string(REPLACE % ${stem} referred ${reference})
    string(APPEND declarations "extern const ${type} ${declared};\n")
    string(APPEND references "    ${referred},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${generated}/${name}.c CONTENT
    "#include \"${header}\"\n${declarations}const ${type} *const ${name}[] = {\n${references}    0};\n")
  target_sources(${target} PRIVATE ${generated}/${name}.c)
endfunction()

# Adds to the api layer the table NAME of the files that SCRIPT writes into the folder it is given.
function(embed_output name script)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  # Written only when it changes, so that removing a source also rebuilds.
  file(CONFIGURE OUTPUT ${generated}/${name}.sources CONTENT "${sources}" @ONLY)
  add_custom_command(
    OUTPUT ${generated}/${name}.c
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${generated}/${name}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}/${name}
    COMMAND ${NODE} ${script} ${generated}/${name}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DFOLDER=${generated}/${name}
            -DOUTPUT=${generated}/${name}.c -P cmake/embed.cmake
    DEPENDS ${script} cmake/embed.cmake package-lock.json ${sources} ${generated}/${name}.sources
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  target_sources(npuscope_api PRIVATE ${generated}/${name}.c)
endfunction()

# Adds `store_fingerprint` to the model. Every source counts, so that none can be forgotten, apart
# from those in the folders named, which only move or show what is stored.
function(fingerprint_sources_except)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} server/* include/*)
  list(JOIN ARGN | folders)
  list(FILTER sources EXCLUDE REGEX "^(server|include/npuscope)/(${folders})/|/[.#]|~$")
  file(CONFIGURE OUTPUT ${generated}/fingerprint.sources CONTENT "${sources}" @ONLY)
  add_custom_command(
    OUTPUT ${generated}/fingerprint.c
    COMMAND ${CMAKE_COMMAND} -DSOURCES=${generated}/fingerprint.sources
            -DOUTPUT=${generated}/fingerprint.c -P cmake/fingerprint.cmake
    DEPENDS cmake/fingerprint.cmake ${sources} ${generated}/fingerprint.sources
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  # An object of its own: the model's other objects would otherwise wait for it.
  add_library(npuscope_fingerprint STATIC ${generated}/fingerprint.c)
  target_link_libraries(npuscope_model INTERFACE npuscope_fingerprint)
endfunction()

fingerprint_sources_except(export extract report sql demo catalog http cli
  jobs/service jobs/queue jobs/slurm jobs/intake jobs/storage)
list_symbols(npuscope_api api_routes "struct route" api/*.c "%_routes[]" "%_routes"
             npuscope/http/route.h)
list_symbols(npuscope commands "struct command" server/cli/*_command.c % &%
             ${PROJECT_SOURCE_DIR}/server/cli/command.h)
embed_output(api_description_files scripts/embed-openapi.js api/openapi/*)
embed_output(api_viewer_files web/build.js web/src/* web/public/* web/bundling.js)
embed_output(api_report_files web/build-report.js web/src/* web/bundling.js)
