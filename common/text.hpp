// Small string helpers, and the spelling advice that input errors give.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace railyard {

using Names = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
/// Leaves out empty pieces.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
bool contains(const std::vector<std::string>& names, std::string_view name);
/// Replaces every `from`, which must not be empty, with `to`.
std::string replace_each(std::string_view text, std::string_view from, std::string_view to);
/// Removes the first line from `text`, and returns that line without its newline.
std::string_view take_line(std::string_view& text);
/// For a message: in double quotes, with control characters made visible and a long text cut short.
std::string in_quotes(std::string_view text);
/// "1 case", "2 cases". `several` is for nouns that do not just add an s.
std::string counted(std::size_t count, std::string_view one, std::string_view several = "");
std::string last_lines(std::string_view text, std::size_t count);

/// The valid name with the fewest edits from `name`; empty if there are no names.
std::string nearest_name(std::string_view name, const std::vector<std::string>& valid);
/// `did you mean "size"?`, followed by the whole list where that is short.
std::string suggest(std::string_view name, const std::vector<std::string>& valid);

/// The same on every machine and in every release: MAC addresses and ECMP seeds come from it.
std::uint64_t stable_hash(std::string_view text);

}  // namespace railyard
