fabscope_library(fabscope_model model LINK fabscope_base ZLIB::ZLIB)
fabscope_library(fabscope_import import import/xrt
  LINK fabscope_model simdjson::simdjson re2::re2 PkgConfig::inih)
