# The functions with which controller/CMakeLists.txt declares its levels, library and programs.

# Declares the next higher level, which holds the given groups.
function(railyard_level)
  list(JOIN ARGN , groups)
  set_property(GLOBAL APPEND PROPERTY RAILYARD_LEVELS ${groups})
endfunction()

# railyard_confine(PART TO PARTS...) narrows what a part of the controller may include of the rest.
# A part is a folder or one header.
function(railyard_confine folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" TO)
  list(JOIN arg_TO , allowed)
  set_property(GLOBAL APPEND PROPERTY RAILYARD_CONFINED ${folder},${allowed})
endfunction()

# Makes the target check-includes, which holds every source against the rules declared so far. No
# folder of the controller is compiled until it has passed.
function(railyard_check_includes)
  get_property(levels GLOBAL PROPERTY RAILYARD_LEVELS)
  get_property(confined GLOBAL PROPERTY RAILYARD_CONFINED)
  file(CONFIGURE OUTPUT include_rules.cmake CONTENT "set(levels @levels@)\nset(confined @confined@)\n")
  add_custom_target(check-includes VERBATIM COMMENT "Checking includes against the levels"
                    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                    -DRULES=${CMAKE_CURRENT_BINARY_DIR}/include_rules.cmake
                    -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
endfunction()

# Makes railyard::controller, which links the libraries after LINK. Each folder with sources becomes
# a target of its own, such as railyard_input_qos, and so one file of a unity build. A folder after
# WHOLE takes its subfolders into its own target, other than those after APART.
function(railyard_controller_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "WHOLE;APART;LINK")
  list(JOIN arg_WHOLE | whole)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    if(NOT folder IN_LIST arg_APART AND folder MATCHES "^(${whole})/")
      set(folder ${CMAKE_MATCH_1})
    endif()
    list(APPEND folders ${folder})
    list(APPEND sources_of_${folder} ${source})
  endforeach()
  list(REMOVE_DUPLICATES folders)

  set(build_id ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
  add_custom_target(build-id VERBATIM BYPRODUCTS ${build_id} COMMENT "Hashing the sources"
                    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_id}
                            -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake)
  add_library(railyard_controller STATIC ${build_id})
  set_target_properties(railyard_controller PROPERTIES UNITY_BUILD OFF)
  add_library(railyard::controller ALIAS railyard_controller)
  target_link_libraries(railyard_controller PUBLIC ${arg_LINK})
  foreach(folder IN LISTS folders)
    string(MAKE_C_IDENTIFIER railyard/${folder} target)
    add_library(${target} OBJECT ${sources_of_${folder}})
    target_link_libraries(${target} PRIVATE ${arg_LINK})
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_sources(railyard_controller PRIVATE $<TARGET_OBJECTS:${target}>)
    add_dependencies(${target} check-includes)
  endforeach()
endfunction()

function(railyard_optimise_folders level)
  foreach(folder IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER railyard/${folder} target)
    target_compile_options(${target} PRIVATE $<$<CONFIG:>:${level}>)
  endforeach()
endfunction()

# Makes a program from the folder's main.cpp.
function(railyard_program name folder)
  add_executable(${name} ${folder}/main.cpp)
  target_link_libraries(${name} PRIVATE railyard::controller)
endfunction()

function(railyard_string_literal file result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(${result} "R\"embedded(${text})embedded\"" PARENT_SCOPE)
endfunction()

# Writes NAME.inc, which holds the file as a string literal.
function(railyard_embed name file)
  railyard_string_literal(${file} literal)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "@literal@\n" @ONLY)
endfunction()

# Writes NAME.inc, which holds a {"stem", "content"} pair for each file that matches the pattern.
function(railyard_embed_by_name name pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  foreach(file IN LISTS files)
    get_filename_component(stem ${file} NAME_WLE)
    railyard_string_literal(${file} literal)
    string(APPEND entries "{\"${stem}\", ${literal}},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "@entries@" @ONLY)
endfunction()
