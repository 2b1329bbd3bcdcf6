fabscope_library(fabscope_present . LINK fabscope_base Boost::headers)
