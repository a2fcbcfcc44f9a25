# What is installed, and the two packages. The components:
#
#   program    the binary, its man page and the manual; all that `cmake --install` installs unasked
#   service    the systemd unit and its settings, at Debian's paths; only in the .deb
#   libraries  every library that the binary needs, and a launcher; only in the tarball
include(GNUInstallDirs)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(private_libraries lib/npuscope)

# An RPATH, unlike a RUNPATH, also serves the libraries' own dependencies, and wins over the
# LD_LIBRARY_PATH that CANN and conda set. It is the same in the build tree, because CMake would
# otherwise pad that one with empty entries, which stand for the working directory.
set_target_properties(npuscope PROPERTIES
  INSTALL_RPATH "$ORIGIN/../${private_libraries}"
  INSTALL_RPATH_USE_LINK_PATH ON
  BUILD_WITH_INSTALL_RPATH ON)
target_link_options(npuscope PRIVATE LINKER:--disable-new-dtags)

install(TARGETS npuscope COMPONENT program)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)

if(NOT NPUSCOPE_SANITIZE)
  # The page is made from the help of a program that runs here.
  set(describer $<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,${PROJECT_SOURCE_DIR}/build/npuscope,$<TARGET_FILE:npuscope>>)
  set(man_page ${CMAKE_BINARY_DIR}/npuscope.1.gz)
  add_custom_command(
    OUTPUT ${man_page}
    COMMAND ${NODE} ${packaging}/man-page.js ${describer} ${man_page}
    DEPENDS npuscope ${packaging}/man-page.js ${packaging}/npuscope.1.in
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS ${man_page})
  install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
endif()

install(FILES ${packaging}/npuscope.service DESTINATION /lib/systemd/system
        COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${packaging}/npuscope.default DESTINATION /etc/default RENAME npuscope
        COMPONENT service EXCLUDE_FROM_ALL)

install(CODE "
  set(binary \"$<TARGET_FILE:npuscope>\")
  set(root \"${CMAKE_SYSROOT}\")
  set(triplet ${CMAKE_LIBRARY_ARCHITECTURE})
  set(emulator ${NPUSCOPE_EMULATOR})
  set(library_folder ${private_libraries})
  set(licence_folder ${CMAKE_INSTALL_DOCDIR}/libraries)
  include(\"${PROJECT_SOURCE_DIR}/cmake/bundle.cmake\")"
  COMPONENT libraries EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_form.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME npuscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The npuscope maintainers" CACHE STRING "The .deb's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Links and analyses profiles of Huawei Ascend NPUs")
set(CPACK_PACKAGE_DESCRIPTION
    "A web service and command that takes profiling directories, links host calls
to device work, analyses communication, and says why a step is slow.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(file conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/debian/${file})
endforeach()
include(CPack)
