railyard_library(workload PUBLIC railyard::fabric)
