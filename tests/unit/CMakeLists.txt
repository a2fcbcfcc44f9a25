pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(unit_support STATIC ${support_sources})
target_include_directories(unit_support PUBLIC .)
target_link_libraries(unit_support PUBLIC ${top_layer} PkgConfig::criterion PkgConfig::zlib)

# One program for each folder beside support/.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} LIST_DIRECTORIES true *)
list(REMOVE_ITEM suites support CMakeLists.txt)
foreach(suite ${suites})
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.c)
  add_executable(test_${suite} ${sources})
  target_link_libraries(test_${suite} PRIVATE unit_support)
  add_test(NAME ${suite} COMMAND test_${suite})
  # Criterion exits with 0 after a leak, and when it ran no test at all.
  set_tests_properties(${suite} PROPERTIES
    TIMEOUT 300
    ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1"
    FAIL_REGULAR_EXPRESSION "Sanitizer;runtime error:;Tested: 0 ")
endforeach()
