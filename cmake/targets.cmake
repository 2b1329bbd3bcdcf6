# Gives one of the project's own targets its warnings and include root.
#
# The sources of a target are compiled as one unit. Nearly all of a file's cost is the headers of
# Protobuf, gRPC and Abseil, so this makes a cold build and clang-tidy several times faster.
function(fabscope_configure target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         # g++ 12 misreads std::string's operator+ (GCC bug 105651).
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                         $<$<BOOL:${FABSCOPE_WERROR}>:-Werror>)
  if(FABSCOPE_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE -O1 -gline-tables-only ${sanitizers} -D_GLIBCXX_ASSERTIONS
                           # Clang finds these in g++ 12's own std::stable_sort.
                           -Wno-deprecated-declarations)
    target_link_options(${target} PUBLIC ${sanitizers})
  endif()
  target_compile_definitions(${target} PRIVATE FABSCOPE_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Compiles each folder of a target in units of up to nine files, so that an edit compiles only those again.
function(fabscope_unit_for_each_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME unit)
    if(NOT DEFINED seen_in_${unit})
      set(seen_in_${unit} 0)
    endif()
    math(EXPR part "${seen_in_${unit}} / 9")
    math(EXPR seen_in_${unit} "${seen_in_${unit}} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit}_${part})
  endforeach()
endfunction()

# fabscope_library(NAME FOLDER... LINK library...): a library of the sources right in the folders.
function(fabscope_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND "/*.cc" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  fabscope_configure(${name})
endfunction()
