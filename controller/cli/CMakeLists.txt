railyard_library(cli PUBLIC railyard::sandbox PRIVATE CLI11::CLI11)

add_executable(railyard main.cpp)
target_link_libraries(railyard PRIVATE railyard::cli)
add_dependencies(railyard railyard-agent)
