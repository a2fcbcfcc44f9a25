# Run while installing: makes the installed program need nothing of its host but the kernel and sh.
# Every library that `binary` needs in the system at `root` goes into `library_folder`, glibc and its
# loader too, and their licences into `licence_folder`. `emulator` runs that system's programs.
set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
execute_process(COMMAND readelf --string-dump=.interp ${binary} OUTPUT_VARIABLE loader
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "/[^\n]+" loader "${loader}")
if(root)
  set(search --inhibit-cache --library-path ${root}/lib/${triplet}:${root}/usr/lib/${triplet})
endif()
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env --unset=LD_LIBRARY_PATH --unset=LD_PRELOAD
          ${emulator} ${root}${loader} ${search} --list ${binary}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "=> /[^\n]+ \\(" libraries "${listing}")
list(TRANSFORM libraries REPLACE "^=> (.*) \\($" "\\1")
list(FILTER libraries EXCLUDE REGEX "/ld-linux[^/]*$")
file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/${library_folder}
     FOLLOW_SYMLINK_CHAIN)

# The loader takes the program's name, since that is the name which `ps` and `pkill` then see.
file(REAL_PATH ${root}${loader} loader)
file(COPY_FILE ${loader} ${prefix}/${library_folder}/npuscope)
file(MAKE_DIRECTORY ${prefix}/libexec)
file(RENAME ${prefix}/bin/npuscope ${prefix}/libexec/npuscope)
configure_file(${CMAKE_CURRENT_LIST_DIR}/../packaging/launcher.in ${prefix}/bin/npuscope @ONLY)

find_program(dpkg_query dpkg-query)
if(NOT dpkg_query)
  message(WARNING "Without dpkg the libraries' licences are not found: add them before sharing this.")
  return()
endif()
list(APPEND dpkg_query --admindir=${root}/var/lib/dpkg)

set(licences ${CMAKE_INSTALL_PREFIX}/${licence_folder})
foreach(library ${libraries})
  # By name, since dpkg may know a library under /lib that is found under /usr/lib.
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND ${dpkg_query} --search "/*lib/${triplet}/${name}" OUTPUT_VARIABLE owner
                  ERROR_QUIET)
  string(REGEX MATCH "^([^: ]+)(:[^: ]+)?: " owner "${owner}")
  set(copyright ${root}/usr/share/doc/${CMAKE_MATCH_1}/copyright)
  if(owner AND EXISTS ${copyright})
    file(INSTALL ${copyright} DESTINATION ${licences}/${CMAKE_MATCH_1} FOLLOW_SYMLINK_CHAIN)
    list(APPEND packages ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  else()
    message(WARNING "No licence was found for ${name}: add it before sharing this.")
  endif()
endforeach()
# The copyright files refer to these for the full texts.
file(INSTALL /usr/share/common-licenses DESTINATION ${licences})
list(REMOVE_DUPLICATES packages)
execute_process(
  COMMAND ${dpkg_query} --show
          "--showformat=\${Package} \${Version}, built from \${source:Package}\\n" ${packages}
  OUTPUT_FILE $ENV{DESTDIR}${licences}/versions.txt
  COMMAND_ERROR_IS_FATAL ANY)
