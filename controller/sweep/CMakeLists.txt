add_library(railyard_sweep INTERFACE)
add_library(railyard::sweep ALIAS railyard_sweep)
