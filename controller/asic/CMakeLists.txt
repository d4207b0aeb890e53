railyard_optimise(-O2)
railyard_library(asic PUBLIC railyard::faults railyard::observation PRIVATE Boost::headers)
