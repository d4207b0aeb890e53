pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)
railyard_library(cabling PUBLIC railyard::formats railyard::observation
                 PRIVATE railyard::diagnose railyard::nccl railyard::report PkgConfig::cgraph
                         nlohmann_json::nlohmann_json)
