railyard_library(transport PUBLIC railyard::common PRIVATE Boost::headers PkgConfig::ibverbs
                 Threads::Threads)
