// A log can have millions of lines, so its readers cut each line into words without copying them.
// This header also has NCCL's data types, which both tables and debug lines name.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "common/numbers.hpp"

namespace railyard {

using Words = std::vector<std::string_view>;

/// Fills `words`, whose memory a caller can use again.
void split_words(std::string_view text, Words& words);
/// The word after the first `key`; empty if there is none.
std::string_view word_after(const Words& words, std::string_view key);

struct NcclType {
  std::string_view name;  ///< As nccl-tests spells it.
  std::uint64_t bytes = 0;
};

/// By its value in ncclDataType_t.
std::optional<NcclType> nccl_type(std::size_t code);
std::optional<NcclType> nccl_type(std::string_view name);

}  // namespace railyard
