fabscope_library(fabscope_base .
  LINK fabscope_messages absl::status absl::statusor absl::strings absl::flat_hash_map
       absl::flat_hash_set absl::random_random absl::time Boost::headers fmt::fmt OpenSSL::Crypto
       PkgConfig::libzstd Threads::Threads)
