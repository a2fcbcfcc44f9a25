# Run while installing: copies the libraries that `binary` needs into `library_folder`, and their
# licences into `licence_folder`. glibc stays the host's, because it must match the host's loader.
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${binary}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util|anl)\\.so")
file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/${library_folder}
     FOLLOW_SYMLINK_CHAIN)

find_program(dpkg_query dpkg-query)
if(NOT dpkg_query)
  message(WARNING "Without dpkg the libraries' licences are not found: add them before sharing this.")
  return()
endif()

set(licences ${CMAKE_INSTALL_PREFIX}/${licence_folder})
foreach(library ${libraries})
  # By name, since dpkg may know a library under /lib that is found under /usr/lib.
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND ${dpkg_query} --search "/*lib/*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^([^: ]+)(:[^: ]+)?: " owner "${owner}")
  set(copyright /usr/share/doc/${CMAKE_MATCH_1}/copyright)
  if(owner AND EXISTS ${copyright})
    file(INSTALL ${copyright} DESTINATION ${licences}/${CMAKE_MATCH_1} FOLLOW_SYMLINK_CHAIN)
    list(APPEND packages ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  else()
    message(WARNING "No licence was found for ${name}: add it before sharing this.")
  endif()
endforeach()
# The copyright files refer to these for the full texts.
file(INSTALL /usr/share/common-licenses DESTINATION ${licences})
execute_process(
  COMMAND ${dpkg_query} --show
          "--showformat=\${Package} \${Version}, built from \${source:Package}\\n" ${packages}
  OUTPUT_FILE $ENV{DESTDIR}${licences}/versions.txt
  COMMAND_ERROR_IS_FATAL ANY)
