cmake_minimum_required(VERSION 3.25)
project(railyard VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A testbed for AI-cluster networks: real RoCE collectives, no hardware")

option(RAILYARD_TESTS "Build the tests" ON)
option(RAILYARD_WERROR "Treat compiler warnings as errors" ON)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(ibverbs REQUIRED IMPORTED_TARGET libibverbs)
pkg_check_modules(mnl REQUIRED IMPORTED_TARGET libmnl)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

add_subdirectory(common)
add_subdirectory(trafficgen)
add_subdirectory(controller)
include(cmake/Packaging.cmake)

if(RAILYARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()
