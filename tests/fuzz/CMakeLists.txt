# fabscope_fuzzer(NAME library...). Every build compiles it, so that it keeps up with the code; only
# a sanitized one has libFuzzer to link.
function(fabscope_fuzzer name)
  if(FABSCOPE_SANITIZE)
    add_executable(${name} ${name}.cc fuzzer.cc)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${name}.cc fuzzer.cc)
    target_compile_options(${name} PRIVATE -O0)
  endif()
  target_link_libraries(${name} PRIVATE fabscope_test_support ${ARGN})
  fabscope_configure(${name})
endfunction()

fabscope_fuzzer(import_fuzzer)
fabscope_fuzzer(chunk_fuzzer)
fabscope_fuzzer(piece_fuzzer)
fabscope_fuzzer(request_fuzzer fabscope_api fabscope_cli)

if(FABSCOPE_SANITIZE)
  # Coverage guides the fuzzers towards new paths in these.
  foreach(library IN ITEMS base present model catalog import analysis guidance service api)
    target_compile_options(fabscope_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
