railyard_library(bench_support PUBLIC railyard::controller)
