// These are the small string functions that all of Railyard uses. Some of them help to word error
// messages, for example by suggesting the right spelling of a mistyped name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace railyard {

using Names = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
/// Splits the text at each separator, and leaves out empty pieces.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
bool contains(const std::vector<std::string>& names, std::string_view name);
/// Replaces every `from`, which must not be empty, with `to`.
std::string replace_each(std::string_view text, std::string_view from, std::string_view to);
/// Removes the first line from `text`, and returns that line without its newline.
std::string_view take_line(std::string_view& text);
/// Quotes a user's text for a message. Control characters are escaped, and long text is cut short.
std::string in_quotes(std::string_view text);
/// Returns a count with its noun, such as "1 case" or "2 cases". Give the plural as `several` if it
/// does not just add an s.
std::string counted(std::size_t count, std::string_view one, std::string_view several = "");
std::string last_lines(std::string_view text, std::size_t count);

/// Returns the valid name with the least edit distance from `name`, or "" if `valid` is empty.
std::string nearest_name(std::string_view name, const std::vector<std::string>& valid);
/// Returns advice such as `did you mean "size"?`. It also lists the valid names if they are few.
std::string suggest(std::string_view name, const std::vector<std::string>& valid);

/// Returns a hash that is the same on every machine and in every release, unlike std::hash. MAC
/// addresses and ECMP seeds are derived from it, so changing it would change results.
std::uint64_t stable_hash(std::string_view text);

}  // namespace railyard
