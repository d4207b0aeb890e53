railyard_benchmark(ports railyard::report railyard::system nlohmann_json::nlohmann_json)
