railyard_library(site PUBLIC railyard::agent railyard::sandbox)
