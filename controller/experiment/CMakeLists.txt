railyard_library(experiment PUBLIC railyard::faults railyard::protocol railyard::report railyard::workload
                 PRIVATE nlohmann_json::nlohmann_json)
