// Routes and routing policies are about IP prefixes, which routers and the kernel print as text.
// An IpPrefix is that text as bits, of either family, so that two can be compared.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace railyard {

struct IpPrefix {
  /// Parses "10.1.0.0/16" or "fd00::/64". An address alone is the prefix that holds only itself.
  static std::optional<IpPrefix> parse(std::string_view text);

  [[nodiscard]] int longest_length() const { return ipv6 ? 128 : 32; }
  /// Returns how many leading bits the two addresses share, whatever the prefixes' lengths.
  [[nodiscard]] int common_bits(const IpPrefix& other) const;
  /// Returns true if all of `other` lies within this prefix.
  [[nodiscard]] bool covers(const IpPrefix& other) const;

  std::array<std::uint8_t, 16> bytes{};
  int length = 0;
  bool ipv6 = false;
};

/// Returns whether an address or a prefix lies within a prefix such as "10.1.0.0/16". One of the
/// other IP family never does, and nor does text that is neither.
bool lies_within(std::string_view inner, std::string_view prefix);
/// Returns the length of a prefix, or -1 if the text is none.
int length_of_prefix(std::string_view prefix);

}  // namespace railyard
