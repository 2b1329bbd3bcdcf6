fabscope_library(fabscope_cli . commands render upload
  LINK fabscope_present fabscope_signatures fabscope_services CLI11::CLI11 PkgConfig::libarchive pugixml::pugixml)

add_executable(fabscope main.cc)
target_link_libraries(fabscope PRIVATE fabscope_cli)
fabscope_configure(fabscope)

# The same command for farm machines, which need no library for it. The imported targets name shared
# libraries, so this one lists the archives itself.
pkg_check_modules(grpc_archives REQUIRED grpc++)
set(archives ${grpc_archives_STATIC_LIBRARIES})
list(FILTER archives INCLUDE REGEX "^absl_")
list(REMOVE_DUPLICATES archives)
list(APPEND archives grpc++ grpc gpr upb address_sorting protobuf re2 cares ssl crypto archive pugixml
  nettle bz2 lzma xxhash zstd z)
list(TRANSFORM archives PREPEND -l)
add_executable(fabscope-static main.cc static/fmt_library.cc ${PROJECT_SOURCE_DIR}/base/checksum.cc)
# Debian's archive of xxHash lacks the functions that choose vectors for the processor.
target_compile_definitions(fabscope-static PRIVATE XXH_DISPATCH_DISABLE_REPLACE)
fabscope_configure(fabscope-static)
target_link_options(fabscope-static PRIVATE -static -s -Wl,--gc-sections)
target_link_libraries(fabscope-static PRIVATE -Wl,--start-group
  $<TARGET_FILE:fabscope_cli> $<TARGET_FILE:fabscope_present> $<TARGET_FILE:fabscope_signatures>
  $<TARGET_FILE:fabscope_base> $<TARGET_FILE:fabscope_services>
  $<TARGET_FILE:fabscope_messages> ${archives} -Wl,--end-group)
add_dependencies(fabscope-static fabscope_cli)
