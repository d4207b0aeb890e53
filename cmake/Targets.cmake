# One folder, one target.

# Makes railyard::<name> from the folder's sources, other than main.cpp and those after EXCEPT.
function(railyard_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXCEPT;PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources main.cpp ${arg_EXCEPT})
  add_library(railyard_${name} STATIC ${sources})
  add_library(railyard::${name} ALIAS railyard_${name})
  target_include_directories(railyard_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(railyard_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Adds every subfolder that has a CMakeLists.txt.
function(railyard_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
