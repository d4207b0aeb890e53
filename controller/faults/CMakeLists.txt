railyard_library(faults PUBLIC railyard::fabric)
