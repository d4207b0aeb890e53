railyard_library(lab PUBLIC railyard::faults railyard::observation railyard::protocol
                 PRIVATE nlohmann_json::nlohmann_json)
