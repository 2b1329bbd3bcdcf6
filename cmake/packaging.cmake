# `cmake --install`, and the Debian package that `cpack` makes of it.
set(completion ${PROJECT_BINARY_DIR}/fabscope.bash)
add_custom_command(OUTPUT ${completion} DEPENDS fabscope COMMAND fabscope --completion > ${completion})
add_custom_target(completion ALL DEPENDS ${completion})

install(TARGETS fabscope fabscope-server)
install(FILES ${completion} DESTINATION share/bash-completion/completions RENAME fabscope)
install(FILES deploy/package/fabscope.service DESTINATION lib/systemd/system)
install(FILES README.md LICENSE DESTINATION share/doc/fabscope)
install(DIRECTORY docs DESTINATION share/doc/fabscope)
install(FILES CHANGELOG.md DESTINATION share/doc/fabscope)
# Not the Arm sample, whose libraries the package would have to depend on.
install(DIRECTORY deploy/ci deploy/citus deploy/dashboards deploy/samples DESTINATION share/doc/fabscope/deploy
  PATTERN firmware EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Keeps, explains and compares profiling runs of AMD FPGA designs")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Fabscope project")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS postgresql)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  ${PROJECT_SOURCE_DIR}/deploy/package/postinst ${PROJECT_SOURCE_DIR}/deploy/package/prerm)
include(CPack)
