railyard_library(experiment PUBLIC railyard::faults railyard::protocol railyard::report
                 PRIVATE nlohmann_json::nlohmann_json)
