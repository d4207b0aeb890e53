railyard_library(system PUBLIC railyard::common Threads::Threads PRIVATE PkgConfig::mnl)
