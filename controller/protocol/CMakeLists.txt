railyard_library(protocol PUBLIC railyard::system PRIVATE Boost::headers)
