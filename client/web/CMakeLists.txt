# Bundles the web client, and makes a library of its three files for the server.
find_program(FABSCOPE_NPM npm REQUIRED)
set(web ${CMAKE_CURRENT_SOURCE_DIR})
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/app.js ${CMAKE_CURRENT_BINARY_DIR}/app.css)

# npm writes this file last.
set(installed ${web}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${installed} DEPENDS package-lock.json
  COMMAND ${FABSCOPE_NPM} ci --loglevel=error
  WORKING_DIRECTORY ${web} COMMENT "Installing the web client's packages")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
list(FILTER sources EXCLUDE REGEX "/src/gen/")
file(GLOB api CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/fabscope/v1/*.proto)
add_custom_command(OUTPUT ${bundle} DEPENDS ${installed} ${sources} ${api} package.json tsconfig.json
  COMMAND ${FABSCOPE_NPM} run --silent generate
  COMMAND ${FABSCOPE_NPM} run --silent bundle -- --outdir=${CMAKE_CURRENT_BINARY_DIR}
  WORKING_DIRECTORY ${web} COMMENT "Bundling the web client")

configure_file(embed.s.in embed.s @ONLY)
add_library(fabscope_web STATIC ${CMAKE_CURRENT_BINARY_DIR}/embed.s ${bundle})
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embed.s PROPERTIES OBJECT_DEPENDS "${bundle};${web}/index.html")
