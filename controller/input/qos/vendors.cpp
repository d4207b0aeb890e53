#include "controller/input/qos/vendors.hpp"

#include <boost/describe/enumerators.hpp>

#include <tuple>

#include "controller/input/qos/other_formats.hpp"

namespace railyard::qos {
namespace {

template <template <typename...> typename List, typename... Ids>
const std::vector<Vendor>& declare_all(List<Ids...> /*ids*/) {
  static const std::vector<Vendor> vendors{declare_vendor<Ids::value>()...};
  return vendors;
}

const std::vector<Vendor>& all_vendors() {
  return declare_all(boost::describe::describe_enumerators<VendorId>());
}

/// Joins the items as in "a, b or c", where `before_last` is " or ".
std::string alternatives(Names items, const std::string& before_last) {
  const std::string last = items.back();
  items.pop_back();
  return items.empty() ? last : join(items, ", ") + before_last + last;
}

std::string list_vendors(std::string_view Vendor::* phrase) {
  const std::vector<Vendor>& vendors = all_vendors();
  Names phrases;
  Names sharing;
  for (std::size_t i = 0; i < vendors.size(); ++i) {
    sharing.push_back(split(vendors[i].name, ' ').back());
    if (i + 1 == vendors.size() || vendors[i + 1].*phrase != vendors[i].*phrase) {
      phrases.push_back(replace_each(vendors[i].*phrase, "{}", alternatives(sharing, " or ")));
      sharing.clear();
    }
  }
  return alternatives(phrases, ", or ");
}

std::string format_remedy() { return "give " + list_vendors(&Vendor::in_errors); }

}  // namespace

const Line* Source::first(bool (&test)(const Line&)) const {
  const auto found = std::ranges::find_if(lines, test);
  return found == lines.end() ? nullptr : &*found;
}

Match Source::match_syntax(bool (&test)(const Line&)) const {
  const Line* telltale = first(test);
  return {telltale != nullptr ? Sign::syntax : Sign::none, 0, telltale};
}

bool Source::starts_like_json() const {
  const std::string& start = lines.front().text;
  // Junos prints a line such as "{master:0}" above its prompt.
  return (start.starts_with('{') && !start.starts_with("{master") &&
          !start.starts_with("{backup")) ||
         start == "[" || start.starts_with("[{");
}

const Vendor* find_vendor(const Source& source) {
  const Vendor* chosen = nullptr;
  Match best;
  for (const Vendor& vendor : all_vendors()) {
    if (const Match match = vendor.recognise(source);
        match.sign != Sign::none &&
        std::tie(match.sign, match.lines) > std::tie(best.sign, best.lines)) {
      chosen = &vendor;
      best = match;
    }
  }
  if (const auto other = find_other_format(source, best.sign)) {
    fail_at(other->place, "this is {}, which is not read; {}", other->name, format_remedy());
  }
  return chosen;
}

const Vendor& vendor_of(const Source& source) {
  if (source.lines.empty()) {
    fail_at({source.file}, "the file is empty; " + format_remedy());
  }
  if (const Vendor* vendor = find_vendor(source)) {
    return *vendor;
  }
  if (std::ranges::count(source.lines, "{", &Line::text) > 0) {
    fail_at(source.lines.front().place, "this text stands before the JSON; remove it");
  }
  fail_at({source.file}, "the file has no QoS settings of a known kind; " + format_remedy());
}

void refuse_mixed_vendors(const Source& source) {
  std::map<int, std::string_view> by_line;
  for (const Vendor& vendor : all_vendors()) {
    if (const Line* telltale = vendor.recognise(source).telltale) {
      by_line.emplace(telltale->place.line, vendor.name);
    }
  }
  if (by_line.size() > 1) {
    const auto [first_line, first] = *by_line.begin();
    const auto [line, second] = *std::next(by_line.begin());
    fail_at({source.file, line},
            "this line is for {}, and line {} is for {}; give each device its own file", second,
            first_line, first);
  }
}

std::string known_formats() { return list_vendors(&Vendor::in_help); }

}  // namespace railyard::qos
