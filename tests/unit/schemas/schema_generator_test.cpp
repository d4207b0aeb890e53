#include "tests/unit/schemas/schema_generator.hpp"

#include <gtest/gtest.h>

#include "controller/input/document/input_file.hpp"

namespace railyard {
namespace {

TEST(GeneratedSchemas, AreUpToDate) {
  for (const auto& [file, text] : generated_schemas("schemas")) {
    EXPECT_TRUE(read_bytes(file, 1_MiB) == text) << file << " is stale; run scripts/schemas";
  }
}

}  // namespace
}  // namespace railyard
