railyard_optimise(-O0)
find_package(GTest REQUIRED)
get_property(libraries GLOBAL PROPERTY RAILYARD_LIBRARIES)

# Makes one test program from every source under the given folders.
function(railyard_test_program name)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${libraries} GTest::gmock_main nlohmann_json::nlohmann_json)
endfunction()

railyard_test_program(unit-tests unit support)
add_test(NAME unit COMMAND unit-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(unit PROPERTIES LABELS unit TIMEOUT 600)
