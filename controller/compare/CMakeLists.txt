railyard_library(compare PUBLIC railyard::nccl
                 PRIVATE railyard::formats railyard::report nlohmann_json::nlohmann_json)
