// Most QoS files are a switch's configuration or a copied terminal session. This cuts such a file
// into lines of words, which know their place, so that every vendor's reader words errors alike.
#pragma once

#include <optional>

#include "controller/input/document/document.hpp"
#include "controller/model/qos/device.hpp"

namespace railyard::qos {

/// The accessors throw InputError, which names the line.
struct Line {
  Place place;
  std::size_t indent = 0;
  std::string text;
  Names words;

  /// Returns an empty word for an index past the end.
  [[nodiscard]] const std::string& word(std::size_t index) const;
  /// The word in lower case, for comparing with a keyword. Names keep their case.
  [[nodiscard]] std::string keyword(std::size_t index) const;
  /// Whether the words of `phrase` come first, in any letter case.
  [[nodiscard]] bool starts(std::string_view phrase) const;
  [[nodiscard]] bool starts_any(std::initializer_list<std::string_view> phrases) const;
  /// The index of the first such word, or the number of words.
  [[nodiscard]] std::size_t find(std::string_view word) const;
  [[nodiscard]] bool has(std::string_view word) const { return find(word) < words.size(); }

  [[nodiscard]] int number(std::size_t index, std::string_view what, int most) const;
  [[nodiscard]] int number_after(std::string_view key, int most) const;
  [[nodiscard]] double real(std::size_t index, std::string_view what) const;
  /// The numbers in words such as "1,3" and "24-31". If `most` is 63, they are DSCPs, and may
  /// have names such as "af31".
  [[nodiscard]] std::vector<int> numbers(std::size_t first, std::size_t end, std::string_view what,
                                         int most) const;
  /// A number and the unit after it; bytes if none follows. A time counts at `rate`.
  [[nodiscard]] Bytes size_after(std::string_view key, BitRate rate) const;
  [[noreturn]] void fail(std::string_view problem) const;
};

Line make_line(const Place& place, std::string_view text);
/// Leaves out blank lines, and prompts such as "leaf1(config-if)#".
std::vector<Line> lines_of(std::string_view text, const std::string& file);

/// A top-level command with the lines of its mode.
struct Section {
  Line head;
  std::vector<Line> body;
};

/// By indentation or, where a pasted text has lost it, by the commands that begin a section.
std::vector<Section> sections_of(const std::vector<Line>& lines);

/// Whether a line that no reader understood deserves to be listed.
bool concerns_qos(const Line& line);
void skip(Device& device, const Line& line);

/// "400g", "100gfull", "400g-8" or, in Mb/s, "100000".
std::optional<BitRate> port_speed(std::string_view word);
/// Refuses a minimum above the maximum.
Wred checked_wred(const Place& place, Wred wred);

}  // namespace railyard::qos
