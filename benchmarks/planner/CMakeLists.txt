railyard_benchmark(planner railyard::formats railyard::predict railyard::report railyard::system
                   nlohmann_json::nlohmann_json)
