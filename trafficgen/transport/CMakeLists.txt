railyard_library(transport PUBLIC railyard::schedule PRIVATE Boost::headers PkgConfig::ibverbs
                 Threads::Threads)
