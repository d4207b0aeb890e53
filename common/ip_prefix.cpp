#include "common/ip_prefix.hpp"

#include <arpa/inet.h>

#include <bit>
#include <string>

#include "common/numbers.hpp"

namespace railyard {

std::optional<IpPrefix> IpPrefix::parse(std::string_view text) {
  const auto slash = text.find('/');
  const std::string address(text.substr(0, slash));
  IpPrefix prefix{.ipv6 = address.find(':') != std::string::npos};
  prefix.length = slash == std::string_view::npos
                      ? prefix.longest_length()
                      : to_number<int>(text.substr(slash + 1)).value_or(-1);
  if (prefix.length < 0 || prefix.length > prefix.longest_length() ||
      inet_pton(prefix.ipv6 ? AF_INET6 : AF_INET, address.c_str(), prefix.bytes.data()) != 1) {
    return std::nullopt;
  }
  return prefix;
}

int IpPrefix::common_bits(const IpPrefix& other) const {
  int bits = 0;
  for (std::size_t i = 0; bits < longest_length() && bits == static_cast<int>(8 * i); ++i) {
    bits += std::countl_zero(static_cast<std::uint8_t>(bytes.at(i) ^ other.bytes.at(i)));
  }
  return bits;
}

bool IpPrefix::covers(const IpPrefix& other) const {
  return ipv6 == other.ipv6 && length <= other.length && common_bits(other) >= length;
}

bool lies_within(std::string_view inner, std::string_view prefix) {
  const auto small = IpPrefix::parse(inner);
  const auto large = IpPrefix::parse(prefix);
  return small && large && large->covers(*small);
}

int length_of_prefix(std::string_view prefix) {
  const auto parsed = IpPrefix::parse(prefix);
  return parsed ? parsed->length : -1;
}

}  // namespace railyard
