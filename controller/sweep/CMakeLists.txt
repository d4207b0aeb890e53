railyard_library(sweep PUBLIC railyard::formats railyard::report
                 PRIVATE nlohmann_json::nlohmann_json)
