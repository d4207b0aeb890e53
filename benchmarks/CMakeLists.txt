# Each subfolder with a main.cpp makes one target, benchmark-NAME, which `scripts/bench NAME` builds
# and runs.
railyard_optimise(-Og)

file(GLOB mains CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */main.cpp)
foreach(main IN LISTS mains)
  get_filename_component(name ${main} DIRECTORY)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(benchmark-${name} ${sources})
  target_link_libraries(benchmark-${name} PRIVATE railyard::bench_support)
  add_dependencies(benchmark-${name} railyard)
endforeach()

railyard_subfolders()
