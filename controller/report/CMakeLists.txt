railyard_library(report PUBLIC railyard::observation PRIVATE nlohmann_json::nlohmann_json)
