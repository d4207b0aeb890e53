# It routes millions of flows.
railyard_optimise(-O2)
railyard_library(predict PUBLIC railyard::faults railyard::observation railyard::workload)
