target_link_libraries(benchmark-peers PRIVATE railyard::runtime)
target_compile_definitions(benchmark-peers PRIVATE
                           WITH_SWITCH="${CMAKE_CURRENT_SOURCE_DIR}/with-switch")

# Named, not searched for: the build is configured long before this benchmark installs Open MPI.
set(open_mpi /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi)
add_executable(benchmark-peers-mpi mpi/main.cpp)
target_include_directories(benchmark-peers-mpi SYSTEM PRIVATE ${open_mpi}/include)
target_compile_definitions(benchmark-peers-mpi PRIVATE OMPI_SKIP_MPICXX)
target_compile_options(benchmark-peers-mpi PRIVATE -O2)
target_link_directories(benchmark-peers-mpi PRIVATE ${open_mpi}/lib)
target_link_libraries(benchmark-peers-mpi PRIVATE mpi)
add_dependencies(benchmark-peers benchmark-peers-mpi)
