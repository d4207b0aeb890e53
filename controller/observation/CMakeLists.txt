railyard_library(observation PUBLIC railyard::fabric)
