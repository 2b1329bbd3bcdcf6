fabscope_library(fabscope_cli . commands upload
  LINK fabscope_base fabscope_services CLI11::CLI11 PkgConfig::libarchive pugixml::pugixml)

add_executable(fabscope main.cc)
target_link_libraries(fabscope PRIVATE fabscope_cli)
fabscope_configure(fabscope)
