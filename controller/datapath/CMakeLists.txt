railyard_optimise(-O2)
railyard_library(datapath PUBLIC railyard::asic railyard::system
                 PRIVATE Boost::headers PkgConfig::mnl PkgConfig::netfilter_queue)

add_executable(railyard-asic main.cpp)
target_link_libraries(railyard-asic PRIVATE railyard::datapath)
