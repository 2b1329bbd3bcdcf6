# Everything comes from Debian's packages; deploy/packages.sh lists them.
find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
foreach(package IN ITEMS libarchive libcurl libdw libelf libpq libpqxx libxxhash libzstd prometheus-cpp-core sqlite3)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
# gRPC's package finds re2, whose pkg-config file asks for C++11.
set_property(TARGET re2::re2 PROPERTY INTERFACE_COMPILE_OPTIONS "")

find_library(FABSCOPE_IBERTY_LIBRARY iberty REQUIRED)
find_path(FABSCOPE_GRPC_PROTO_DIR grpc/health/v1/health.proto PATH_SUFFIXES share/grpc-proto REQUIRED)
