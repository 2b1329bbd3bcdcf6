find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

fabscope_library(fabscope_test_support support LINK fabscope_import fabscope_history fabscope_guidance)
target_compile_definitions(fabscope_test_support
  PUBLIC FABSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FABSCOPE_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

# fabscope_tests(NAME FOLDER... LINK library...): a program of the tests right in the folders.
function(fabscope_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND "/*.cc" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE fabscope_test_support GTest::gmock_main ${arg_LINK})
  fabscope_configure(${name})
  # Optimising tests takes far longer than it saves.
  target_compile_options(${name} PRIVATE -O0)
  if(name STREQUAL e2e_tests)
    set(label end_to_end)
  else()
    set(label unit)
    add_dependencies(unit_test_programs ${name})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 LABELS ${label})
endfunction()

add_custom_target(unit_test_programs)
fabscope_tests(unit_tests client server/analysis server/catalog server/import server/model LINK fabscope_cli)
fabscope_tests(trace_tests server/analysis/diff server/analysis/stalls server/analysis/timeline)
fabscope_tests(view_tests server/analysis/guidance server/import/aie server/import/build server/import/gprof server/import/xrt)
fabscope_tests(path_tests server/analysis/path server/analysis/sql LINK fabscope_sql)
fabscope_tests(history_tests server/analysis/history)
fabscope_tests(e2e_tests e2e LINK fabscope_api)
add_dependencies(e2e_tests fabscope fabscope-static fabscope-server fabscope-bench frames)

add_subdirectory(fuzz)

add_executable(frames e2e/xrt_program/main.cc)
find_path(FABSCOPE_XRT_INCLUDE_DIR experimental/xrt_profile.h PATH_SUFFIXES xrt REQUIRED)
find_library(FABSCOPE_XRT_LIBRARY xrt_coreutil REQUIRED)
target_include_directories(frames SYSTEM PRIVATE ${FABSCOPE_XRT_INCLUDE_DIR})
target_link_libraries(frames PRIVATE ${FABSCOPE_XRT_LIBRARY})

add_executable(fabscope-server-with-fans scenarios/fan_family.cc)
target_link_libraries(fabscope-server-with-fans PRIVATE fabscope_server_main)
fabscope_configure(fabscope-server-with-fans)

add_executable(fabscope-bench bench/main.cc)
target_link_libraries(fabscope-bench PRIVATE fabscope_test_support fabscope_cli)
fabscope_configure(fabscope-bench)

add_executable(fabscope-reference reference/main.cc reference/tables.cc)
target_link_libraries(fabscope-reference PRIVATE fabscope_test_support fabscope_cli)
fabscope_configure(fabscope-reference)
add_test(NAME ReferenceTables COMMAND fabscope-reference)

add_test(NAME WebClient COMMAND ${FABSCOPE_NPM} run --silent test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/client/web)
set_tests_properties(WebClient PROPERTIES ENVIRONMENT FABSCOPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 900)

add_test(NAME WebLogic COMMAND ${FABSCOPE_NPM} run --silent test:unit WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/client/web)
set_tests_properties(WebLogic PROPERTIES LABELS page_logic)

add_test(NAME RandomKills COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults/kills.sh 12)
add_test(NAME FullDisk COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults/full_disk.sh)
# At their defaults, these few take minutes and gigabytes.
add_test(NAME Limits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults/limits.sh
  diff_spans=100000 history_figures=20000 history_points=20000 path_spans=100000 program_bytes=50000000)
add_test(NAME OnCitus COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults/citus.sh)
set_tests_properties(RandomKills FullDisk Limits OnCitus PROPERTIES
  ENVIRONMENT FABSCOPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 1200 SKIP_RETURN_CODE 77)

# Each function test_NAME of these scripts is a test.
file(GLOB scenario_scripts CONFIGURE_DEPENDS scenarios/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scenario_scripts})
foreach(script IN LISTS scenario_scripts)
  file(STRINGS ${script} names REGEX "^test_")
  list(TRANSFORM names REPLACE "^test_([A-Za-z]+).*" "\\1")
  foreach(name IN LISTS names)
    add_test(NAME Scenario.${name} COMMAND ${script} ${name})
    set_tests_properties(Scenario.${name} PROPERTIES
      ENVIRONMENT FABSCOPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 300 SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

file(GLOB dumps CONFIGURE_DEPENDS releases/*/database.dump)
foreach(dump IN LISTS dumps)
  cmake_path(GET dump PARENT_PATH release)
  cmake_path(GET release FILENAME version)
  add_test(NAME Release.${version} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/releases/check.sh ${release})
  add_test(NAME Refresh.${version} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/releases/refresh.sh ${release})
  set_tests_properties(Release.${version} Refresh.${version} PROPERTIES
    ENVIRONMENT FABSCOPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 1200)
endforeach()
