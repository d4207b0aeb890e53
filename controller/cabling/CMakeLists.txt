add_library(railyard_cabling INTERFACE)
add_library(railyard::cabling ALIAS railyard_cabling)
