fabscope_library(fabscope_signatures . LINK fabscope_base re2::re2)
