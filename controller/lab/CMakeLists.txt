railyard_library(lab PUBLIC railyard::faults railyard::observation railyard::protocol
                 PRIVATE railyard::datapath nlohmann_json::nlohmann_json)
