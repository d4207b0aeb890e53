#include "controller/input/qos/port_names.hpp"

#include <algorithm>

#include "common/lists.hpp"
#include "common/numbers.hpp"

namespace railyard::qos {
namespace {

std::size_t first_digit(const std::string& text) {
  return std::min(text.find_first_of("0123456789"), text.size());
}

/// Expands the numbers of one range, such as "1/1-4".
Names expand_numbers(const Line& line, const std::string& range) {
  const Names ends = split(range, '-');
  if (ends.size() != 2) {
    return {range};
  }
  Names low = split(ends[0], '/');
  const Names tail = split(ends[1].substr(first_digit(ends[1])), '/');
  if (tail.empty() || tail.size() > low.size()) {
    return {range};
  }
  Names high(low.begin(), low.end() - std::ssize(tail));
  append(high, tail);
  const auto [from, to] = std::ranges::mismatch(low, high);
  if (from == low.end()) {
    return {ends[0]};
  }
  const auto first = to_number<unsigned>(*from);
  const auto last = to_number<unsigned>(*to);
  if (!first || !last || *last < *first || !std::equal(from + 1, low.end(), to + 1)) {
    return {range};
  }
  if (*last - *first >= most_ports) {
    line.fail("more than {} interfaces are named", most_ports);
  }
  Names all;
  for (std::uint64_t number = *first; number <= *last; ++number) {
    *from = std::to_string(number);
    all.push_back(join(low, "/"));
  }
  return all;
}

}  // namespace

Names expand_ports(const Line& line, const std::string& list) {
  Names names;
  std::string type;
  for (const std::string& piece : split(list, ',')) {
    const std::size_t digit = first_digit(piece);
    type = digit > 0 ? piece.substr(0, digit) : type;
    for (const std::string& numbers : expand_numbers(line, piece.substr(digit))) {
      names.push_back(type + numbers);
    }
    if (names.size() > most_ports) {
      line.fail("more than {} interfaces are named", most_ports);
    }
  }
  return names;
}

std::string front_port_key(const std::string& name) {
  std::string letters = lower(name.substr(0, first_digit(name)));
  std::erase(letters, '-');
  for (const std::string type : {"ethernet", "portchannel"}) {
    if (!letters.empty() && type.starts_with(letters) && name.find('.') == std::string::npos) {
      return type + name.substr(first_digit(name));
    }
  }
  return "";
}

}  // namespace railyard::qos
