fabscope_library(fabscope_base .
  LINK fabscope_messages absl::status absl::statusor absl::strings absl::flat_hash_map
       absl::flat_hash_set absl::random_random absl::time Boost::headers fmt::fmt OpenSSL::Crypto
       PkgConfig::libxxhash PkgConfig::libzstd Threads::Threads)
# At -O2, g++ 12 does not vectorise the loops over columns.
target_compile_options(fabscope_base PRIVATE $<$<CONFIG:Release>:-O3>)
# In a large unit, the compiler stops inlining before it gets to these files' inner loops.
set_source_files_properties(column_bases.cc column_decoder.cc column_encoder.cc line_cells.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The static command has its own copy of this one.
set_source_files_properties(checksum.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
