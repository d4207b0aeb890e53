#include "controller/model/logs/words.hpp"

#include <algorithm>
#include <array>

namespace railyard {
namespace {

constexpr std::array<NcclType, 12> types{{{"int8", 1},
                                          {"uint8", 1},
                                          {"int32", 4},
                                          {"uint32", 4},
                                          {"int64", 8},
                                          {"uint64", 8},
                                          {"half", 2},
                                          {"float", 4},
                                          {"double", 8},
                                          {"bfloat16", 2},
                                          {"f8e4m3", 1},
                                          {"f8e5m2", 1}}};

bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

}  // namespace

void split_words(std::string_view text, Words& words) {
  words.clear();
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    while (at < text.size() && !is_space(text[at])) {
      ++at;
    }
    if (at > start) {
      words.push_back(text.substr(start, at - start));
    } else {
      ++at;
    }
  }
}

std::string_view word_after(const Words& words, std::string_view key) {
  const auto found = std::ranges::find(words, key);
  return words.end() - found > 1 ? found[1] : std::string_view();
}

std::optional<NcclType> nccl_type(std::size_t code) {
  return code < types.size() ? std::optional(types[code]) : std::nullopt;
}

std::optional<NcclType> nccl_type(std::string_view name) {
  const auto* const found = std::ranges::find(types, name, &NcclType::name);
  return found != types.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace railyard
