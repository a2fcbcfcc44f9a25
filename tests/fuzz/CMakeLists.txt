# One libFuzzer target, fuzz_<name>, for each C file here. Without libFuzzer they are only compiled,
# so that they cannot rot.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
file(GLOB target_sources CONFIGURE_DEPENDS *.c)
# store.c and trace.c look inside what they test.
include_directories(${PROJECT_SOURCE_DIR}/server/model ${PROJECT_SOURCE_DIR}/server/read)

if(NOT NPUSCOPE_SANITIZE MATCHES fuzzer)
  add_library(fuzz_targets_compile OBJECT ${support_sources} ${target_sources})
  target_link_libraries(fuzz_targets_compile PRIVATE npuscope_jobs PkgConfig::jansson)
  return()
endif()

# Coverage of the harness would guide nothing, and slow the mutators.
add_compile_options(-fno-sanitize=fuzzer-no-link)
add_library(fuzz_support STATIC ${support_sources})
target_link_libraries(fuzz_support PUBLIC npuscope_jobs PkgConfig::jansson)
foreach(source ${target_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
