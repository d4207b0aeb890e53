railyard_library(agent PUBLIC railyard::lab)

add_executable(railyard-agent main.cpp)
target_link_libraries(railyard-agent PRIVATE railyard::agent)
