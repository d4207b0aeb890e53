// Most QoS files are a switch's configuration or a copied terminal session. This header cuts such a
// file into lines of words. Each line knows its file and number, so that the readers of all vendors
// report errors in the same way.
#pragma once

#include <optional>

#include "controller/input/document/document.hpp"
#include "controller/model/qos/device.hpp"

namespace railyard::qos {

/// One line of a file. The functions that read a number throw an InputError that quotes the line if
/// the number is missing or outside 0 to `most`. Their argument `what` is that error's name for the
/// number.
struct Line {
  Place place;
  std::size_t indent = 0;
  std::string text;
  Names words;
  std::string host;  ///< The host whose prompt stood before the line, if one did.

  /// Returns the line without its first `count` words. Messages still quote its whole text.
  [[nodiscard]] Line from(std::size_t count) const;
  /// Returns an empty word for an index past the end.
  [[nodiscard]] const std::string& word(std::size_t index) const;
  /// Returns the word in lower case, for comparing with a keyword. Use `word` for names, whose case
  /// matters.
  [[nodiscard]] std::string keyword(std::size_t index) const;
  /// Returns true if the line begins with the words of `phrase`, in any letter case.
  [[nodiscard]] bool starts(std::string_view phrase) const;
  [[nodiscard]] bool starts_any(std::initializer_list<std::string_view> phrases) const;
  /// Returns the index of the first match for `word` in any letter case, or `words.size()` if there
  /// is none.
  [[nodiscard]] std::size_t find(std::string_view word) const;
  [[nodiscard]] bool has(std::string_view word) const { return find(word) < words.size(); }

  [[nodiscard]] int number(std::size_t index, std::string_view what, int most) const;
  [[nodiscard]] int number_after(std::string_view key, int most) const;
  [[nodiscard]] double real(std::size_t index, std::string_view what) const;
  /// Returns the numbers that the words from index `first` up to `end` list, such as "1,3" and
  /// "24-31". If `most` is 63, they are taken for DSCPs, and may have names such as "af31".
  [[nodiscard]] std::vector<int> numbers(std::size_t first, std::size_t end, std::string_view what,
                                         int most) const;
  /// Reads the number and unit that follow the word `key`. Without a unit, the number is in bytes.
  /// A time is converted to the bytes that a port sends in that time at `rate`.
  [[nodiscard]] Bytes size_after(std::string_view key, BitRate rate) const;
  [[noreturn]] void fail(std::string_view problem) const;
  template <typename... Args>
    requires(sizeof...(Args) > 0)
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail(fmt::vformat(format, fmt::make_format_args(args...)));
  }
};

Line make_line(const Place& place, std::string_view text);
/// Cuts a file into lines. It leaves out blank lines, and removes prompts such as
/// "leaf1(config-if)#". The text's first line gets the number `first`.
std::vector<Line> lines_of(std::string_view text, const std::string& file, int first = 1);
/// Returns the line with its words split at these marks as well as at spaces.
Line split_at(Line line, std::string_view marks);
/// Returns true for a command that begins with "no" or "default".
bool is_negation(const Line& line);

/// Returns true if the line has a QoS keyword. If a vendor's reader does not understand such a
/// line, it should tell the user with skip().
bool concerns_qos(const Line& line);
/// Returns true if the line is about QoS or an interface, in any vendor's syntax.
bool configures_ports(const Line& line);
/// Records the line as a setting of the device that Railyard does not model.
void skip(Device& device, const Line& line);

/// Parses a port's speed, such as "400g", "100gfull" or "400g-8". A bare number is in Mb/s.
std::optional<BitRate> port_speed(std::string_view word);
/// Returns `wred` unchanged. Throws InputError if its minimum threshold is above its maximum.
Wred checked_wred(const Place& place, Wred wred);
/// Makes thresholds from percentages of a queue's buffer. The file does not give that buffer's
/// size, so the device gets an assumption.
Wred relative_wred(const Place& place, int least_percent, int most_percent, double pmax,
                   Device& device);

}  // namespace railyard::qos
