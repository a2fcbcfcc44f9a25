cmake_minimum_required(VERSION 3.22)
project(npuscope VERSION 0.2.0 LANGUAGES C)

set(NPUSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(NPUSCOPE_TESTS "Build the unit tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 NPUSCOPE_VERSION="${PROJECT_VERSION}")
# Fused multiply-add would change the last bit of sums that must equal the vendor's on every CPU.
add_compile_options(
  -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
  -Wno-format-nonliteral -Wno-format-zero-length -Wno-missing-field-initializers -ffp-contract=off
  $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>)
if(NPUSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${NPUSCOPE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${NPUSCOPE_SANITIZE})
endif()
include_directories(include)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(library icu-i18n jansson libarchive libcurl libelf libisal libmicrohttpd libsodium libunarr libxxhash libzstd sqlite3)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

include(cmake/layers.cmake)

# Top to bottom: a layer may use only those above it. scripts/lint checks the includes.
add_layer(base server/base
          PkgConfig::icu-i18n PkgConfig::libisal PkgConfig::libxxhash PkgConfig::libzstd
          Threads::Threads m)
add_layer(model server/model)
add_layer(read server/read PkgConfig::sqlite3)
add_layer(link server/link)
add_layer(analysis server/analysis)
add_layer(artifact server/artifact PkgConfig::libelf PkgConfig::libsodium)
add_layer(findings server/findings)
add_layer(health server/health)
add_layer(roster server/roster)
add_layer(compare server/compare)
add_layer(export server/export)
add_layer(extract server/extract)
add_layer(report server/report)
add_layer(sql server/sql)
add_layer(demo server/demo)
add_layer(catalog server/catalog PkgConfig::libsodium)
add_layer(jobs server/jobs PkgConfig::libarchive PkgConfig::libunarr)
add_layer(http server/http PkgConfig::libmicrohttpd)
add_layer(api api PkgConfig::jansson)

file(GLOB cli_sources CONFIGURE_DEPENDS server/cli/*.c)
add_executable(npuscope ${cli_sources})
# Whole, so that a name defined twice is an error. Otherwise the linker silently takes the first.
target_link_libraries(npuscope PRIVATE -Wl,--whole-archive ${all_layers} -Wl,--no-whole-archive
                      PkgConfig::libcurl)

include(cmake/resources.cmake)
include(cmake/package.cmake)

# Built only by name, or with the tests so that they cannot rot.
file(GLOB benchmarks CONFIGURE_DEPENDS tests/bench/*.c)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE ${top_layer})
  if(NOT NPUSCOPE_TESTS)
    set_target_properties(bench_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

# Compiled with the tests too, so that it is linted.
if(NPUSCOPE_TESTS OR NPUSCOPE_SANITIZE MATCHES thread)
  add_library(race_pause OBJECT tests/race/pause.c)
  target_link_options(race_pause INTERFACE LINKER:--wrap=revision_acquire,--wrap=run_open_capture)
endif()
if(NPUSCOPE_SANITIZE MATCHES thread)
  target_link_libraries(npuscope PRIVATE race_pause)
endif()

if(NPUSCOPE_TESTS OR NPUSCOPE_SANITIZE MATCHES fuzzer)
  add_subdirectory(tests/fuzz)
endif()

if(NPUSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
