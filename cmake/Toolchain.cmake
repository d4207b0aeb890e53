# Language level, warnings and the tools that keep builds short.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Each compiler and C library warns of different things, and a warning that is new on a user's
# distribution must not stop the build. So warnings are errors only on Debian 12, where CI runs.
cmake_host_system_information(RESULT distribution QUERY DISTRIB_VERSION_CODENAME)
string(COMPARE EQUAL "${distribution}" bookworm warnings_are_known)
option(RAILYARD_WERROR "Treat compiler warnings as errors" ${warnings_are_known})

# Designated initialisers that leave out defaulted members are this project's style.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# Every program links the one controller library, and should load only what it uses of the rest.
add_link_options(LINKER:--as-needed)
# A unity build compiles each folder as one file, where one source's constants meet another's locals.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-shadow -Wshadow=local)
endif()
if(RAILYARD_SANITIZE)
  # Warnings are the ordinary build's business. The library's assertions check every index.
  add_compile_options(-w -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all)
  # These guard every call of a member, and so are the dearest to compile and to run.
  add_compile_options(-fno-sanitize=null,alignment,vptr)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
elseif(RAILYARD_WERROR)
  add_compile_options(-Werror)
endif()

# Without a build type, each folder picks its own level: only the data path repays a slow compile.
function(railyard_optimise level)
  if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(${level})
  endif()
endfunction()
