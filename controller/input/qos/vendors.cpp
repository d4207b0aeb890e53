#include "controller/input/qos/vendors.hpp"

#include <boost/describe/enumerators.hpp>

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

/// Names the format that the line gives away, if it is one that no vendor reads. Some of these look
/// so much like EOS or NX-OS that they would be misread.
std::string_view unsupported_format(const Line& line) {
  if (line.starts_any({"trust-map", "qos-map traffic-class", "trust dscp-map"})) {
    return "a Dell OS10 configuration";
  }
  if (line.starts_any({"dcb priority-flow-control", "roce lossless"})) {
    return "an Onyx configuration";
  }
  if (line.starts_any({"set class-of-service", "class-of-service {"})) {
    return "a Junos configuration";
  }
  if (line.starts("traffic.packet_priority_source_set")) {
    return "Cumulus Linux's qos_features.conf";
  }
  return line.starts("RoCE PCP/DSCP->SP mapping") ? "the output of \"nv show\"" : "";
}

}  // namespace

bool Source::starts_like_json() const {
  const std::string& first = lines.front().text;
  return first.starts_with('{') || first == "[" || first.starts_with("[{");
}

const Vendor& vendor_of(const Source& source) {
  const std::string remedy = "give " + list_vendors(&Vendor::in_errors);
  if (source.lines.empty()) {
    fail_at({source.file}, "the file is empty; " + remedy);
  }
  const Vendor* chosen = nullptr;
  Match best;
  for (const Vendor& vendor : all_vendors()) {
    if (const Match match = vendor.recognise(source); match.sign != Sign::none && match > best) {
      chosen = &vendor;
      best = match;
    }
  }
  if (best.sign < Sign::syntax) {
    for (const Line& line : source.lines) {
      if (const std::string_view format = unsupported_format(line); !format.empty()) {
        fail_at(line.place, "this is {}, which is not read; {}", format, remedy);
      }
    }
  }
  if (chosen != nullptr) {
    return *chosen;
  }
  if (std::ranges::count(source.lines, "{", &Line::text) > 0) {
    fail_at(source.lines.front().place, "this text stands before the JSON; remove it");
  }
  fail_at({source.file}, "the file has no QoS settings of a known kind; " + remedy);
}

std::string known_formats() { return list_vendors(&Vendor::in_help); }

}  // namespace railyard::qos
