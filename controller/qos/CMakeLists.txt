railyard_library(qos PUBLIC railyard::observation
                 PRIVATE railyard::report nlohmann_json::nlohmann_json)
