// The traffic generator's processes send each other small control messages. They check that they
// run the same version when they first meet, so a plain struct can travel as its raw bytes. These
// functions pack values, lists and strings in that way, and unpack them in the same order.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "common/errors.hpp"

namespace railyard::traffic {

template <typename T>
  requires std::is_trivially_copyable_v<T>
std::string pack(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Takes a value off the front of the bytes. Throws FabricError if too few bytes are left.
template <typename T>
  requires std::is_trivially_copyable_v<T>
T unpack(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) {
    throw FabricError("a message from another rank is cut short");
  }
  T value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

template <typename T>
std::string pack_list(const std::vector<T>& values) {
  std::string bytes = pack(values.size());
  for (const T& value : values) {
    bytes += pack(value);
  }
  return bytes;
}

template <typename T>
std::vector<T> unpack_list(std::string_view& bytes) {
  std::vector<T> values;
  for (auto count = unpack<std::size_t>(bytes); count > 0; --count) {
    values.push_back(unpack<T>(bytes));
  }
  return values;
}

inline std::string pack_text(std::string_view text) { return pack(text.size()).append(text); }

inline std::string unpack_text(std::string_view& bytes) {
  const auto size = unpack<std::size_t>(bytes);
  std::string text(bytes.substr(0, size));
  bytes.remove_prefix(text.size());
  return text;
}

}  // namespace railyard::traffic
