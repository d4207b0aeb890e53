#include "controller/input/document/input_file.hpp"

#include <gmock/gmock.h>

namespace railyard {
namespace {

TEST(TextDecoder, GivesTheSameTextWhereverABlockEnds) {
  const std::string_view bytes = "\ufeffa\r\n\r\r\nb\ufeff\n\r";
  for (std::size_t cut = 3; cut <= bytes.size(); ++cut) {
    TextDecoder decoder(bytes, "f");
    std::string text;
    decoder.decode(bytes.substr(0, cut), text);
    decoder.decode(bytes.substr(cut), text);
    EXPECT_EQ(text, "a\n\n\nb\ufeff\n\n") << cut;
  }
}

TEST(NoBreakSpaces, StayInDecodedText) {
  EXPECT_EQ(clean_text("name = \"a\u00a0z\"", "f"), "name = \"a\u00a0z\"");
}

TEST(NoBreakSpaces, AreFoundOnlyBeforeAQuote) {
  EXPECT_EQ(find_no_break_space("x\u00a0'y'", "'"), 1U);
  EXPECT_EQ(find_no_break_space("'x\u00a0y'", "'"), std::nullopt);
  EXPECT_EQ(find_no_break_space("x y"), std::nullopt);
}

TEST(NoBreakSpaces, BecomePlainOnes) {
  EXPECT_EQ(without_no_break_spaces("x\u00a0\u00a0y\u200b"), "x  y\u200b");
  EXPECT_EQ(without_unusual_spaces("x\u00a0y\u200b\u202f\ufeff"), "x y   ");
}

}  // namespace
}  // namespace railyard
