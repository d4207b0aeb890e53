// The program behind scripts/schemas. It runs in the top folder of the sources.
#include <fstream>
#include <iostream>

#include "tests/unit/schemas/schema_generator.hpp"

int main() try {
  for (const auto& [file, text] : railyard::generated_schemas("schemas")) {
    if (!(std::ofstream(file) << text << std::flush)) {
      throw std::runtime_error("cannot write " + file.string());
    }
  }
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
