fabscope_library(fabscope_model model LINK fabscope_present re2::re2 ZLIB::ZLIB)
# At -O2, g++ 12 does not vectorise the loops over columns.
target_compile_options(fabscope_model PRIVATE $<$<CONFIG:Release>:-O3>)
fabscope_library(fabscope_catalog catalog LINK fabscope_model fabscope_signatures re2::re2)
fabscope_library(fabscope_import import import/parse import/select import/spans
  import/aie import/build import/chrome import/gprof import/xrt
  LINK fabscope_catalog fabscope_signatures simdjson::simdjson re2::re2 pugixml::pugixml
       PkgConfig::libdw PkgConfig::libelf ${FABSCOPE_IBERTY_LIBRARY})
fabscope_unit_for_each_folder(fabscope_import)
target_compile_options(fabscope_import PRIVATE $<$<CONFIG:Release>:-O3>)
# In a large unit, the compiler stops inlining before it gets to these files' inner loops.
set_source_files_properties(import/xrt/vtf_spans.cc analysis/summary/trace_scan.cc analysis/summary/tally.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
fabscope_library(fabscope_analysis analysis/trace analysis/functions analysis/stalls analysis/summary analysis/timeline
  LINK fabscope_catalog)
target_compile_options(fabscope_analysis PRIVATE $<$<CONFIG:Release>:-O3>)
fabscope_library(fabscope_sql analysis/sql LINK fabscope_analysis PkgConfig::sqlite3)
fabscope_library(fabscope_builds analysis/builds LINK fabscope_analysis)
fabscope_library(fabscope_path analysis/path LINK fabscope_analysis)
target_compile_options(fabscope_path PRIVATE $<$<CONFIG:Release>:-O3>)
fabscope_library(fabscope_diff analysis/diff LINK fabscope_builds fabscope_path re2::re2)
fabscope_library(fabscope_history analysis/history LINK fabscope_diff Boost::headers)
# Boost.Math is slow to compile.
set_source_files_properties(analysis/history/statistics.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The rules' page of the docs is what the server serves as their explanations.
set(rules_page ${PROJECT_SOURCE_DIR}/docs/reference/rules.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules_page})
file(READ ${rules_page} rules_text)
file(CONFIGURE OUTPUT rules_page.inc CONTENT "R\"page(@rules_text@)page\"" @ONLY)
fabscope_library(fabscope_guidance analysis/diagram analysis/guidance LINK fabscope_builds fabscope_path)
target_include_directories(fabscope_guidance PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Each migration becomes one string literal of a list, in the order of their numbers.
file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})
set(migration_list "")
foreach(migration IN LISTS migrations)
  file(READ ${migration} sql)
  string(APPEND migration_list "R\"migration(${sql})migration\",\n")
endforeach()
file(CONFIGURE OUTPUT migration_list.inc CONTENT "@migration_list@" @ONLY)
# The private PostgreSQL makes the role for dashboards with the script that the manual gives for others.
set(reader_script ${PROJECT_SOURCE_DIR}/deploy/dashboards/reader.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${reader_script})
file(READ ${reader_script} reader_sql)
file(CONFIGURE OUTPUT reader_script.inc CONTENT "R\"script(@reader_sql@)script\"" @ONLY)
fabscope_library(fabscope_store store LINK fabscope_catalog PkgConfig::libpqxx PkgConfig::libpq)
target_include_directories(fabscope_store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

fabscope_library(fabscope_service service service/calls service/gate service/ingest service/notices service/status
  LINK fabscope_import fabscope_history fabscope_guidance fabscope_sql fabscope_store spdlog::spdlog PkgConfig::libcurl)
fabscope_library(fabscope_api api
  LINK fabscope_service fabscope_services fabscope_web gRPC::grpc++_reflection Boost::headers OpenSSL::SSL
       PkgConfig::prometheus-cpp-core)
# These two are slow to compile and seldom change.
set_source_files_properties(api/boost_url.cc api/http_gateway.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A test links it again, with a family of its own.
add_library(fabscope_server_main OBJECT main.cc)
target_link_libraries(fabscope_server_main PUBLIC fabscope_api CLI11::CLI11)
fabscope_configure(fabscope_server_main)
add_executable(fabscope-server)
target_link_libraries(fabscope-server PRIVATE fabscope_server_main)
