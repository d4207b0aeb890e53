// A log of NCCL, NVIDIA's library of collectives, can have millions of lines, so its readers cut
// each line into words without copying them. This header also has NCCL's data types, which appear
// both in the tables of nccl-tests and in NCCL's debug lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "common/numbers.hpp"

namespace railyard {

using Words = std::vector<std::string_view>;

/// Replaces the content of `words` with the words of `text`. A caller can pass the same vector for
/// every line, to avoid allocations.
void split_words(std::string_view text, Words& words);
/// Returns the word after the first `key`, or an empty word if there is none.
std::string_view word_after(const Words& words, std::string_view key);

struct NcclType {
  std::string_view name;  ///< The name as nccl-tests spells it, such as "bfloat16".
  std::uint64_t bytes = 0;
};

/// Looks a type up by its value in NCCL's enum ncclDataType_t.
std::optional<NcclType> nccl_type(std::size_t code);
std::optional<NcclType> nccl_type(std::string_view name);

}  // namespace railyard
