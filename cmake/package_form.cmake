# CPack reads this once for each form of package, to learn which components go into it.
list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
if(CPACK_GENERATOR STREQUAL DEB)
  set(second service)
else()
  set(second libraries)
endif()
set(CPACK_INSTALL_CMAKE_PROJECTS ${build} npuscope program / ${build} npuscope ${second} /)
