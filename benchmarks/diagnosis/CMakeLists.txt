railyard_benchmark(diagnosis railyard::formats railyard::report railyard::system
                   nlohmann_json::nlohmann_json)
