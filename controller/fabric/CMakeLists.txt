railyard_library(fabric PUBLIC railyard::common railyard::schedule)
