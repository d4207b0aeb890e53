railyard_library(schedule PUBLIC railyard::common PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(program_json.cpp PROPERTIES COMPILE_OPTIONS -Og)
