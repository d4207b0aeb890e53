add_library(railyard_predict INTERFACE)
add_library(railyard::predict ALIAS railyard_predict)
