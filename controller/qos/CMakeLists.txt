add_library(railyard_qos INTERFACE)
add_library(railyard::qos ALIAS railyard_qos)
