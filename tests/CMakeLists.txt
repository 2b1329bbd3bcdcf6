add_executable(fabscope-bench bench/main.cc support/synthetic_trace.cc)
target_link_libraries(fabscope-bench PRIVATE fabscope_import)
fabscope_configure(fabscope-bench)
