#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <set>

#include "common/lists.hpp"
#include "controller/input/document/document.hpp"

namespace railyard {
namespace {

/// Aliases of aliases grow exponentially, so the expanded tree has a budget.
constexpr Bytes max_expanded_size = 128_MiB;

class Converter {
 public:
  explicit Converter(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] Place place_of(const YAML::Mark& mark) const {
    return {file_, mark.line + 1, mark.column + 1};
  }

  Value convert(const YAML::Node& node, const std::string& key, const Place& key_place, int depth) {
    Value value{.place = node.IsNull() ? key_place : place_of(node.Mark()),
                .text = node.IsScalar() ? node.Scalar() : "",
                .key = key,
                .key_place = key_place};
    expanded_ += Bytes{sizeof value + value.text.size() + key.size()};
    if (expanded_ > max_expanded_size) {
      value.fail("the file expands to more than {}; use fewer aliases", max_expanded_size);
    }
    if (depth > max_nesting) {
      value.fail("values are nested more than {} deep; does an alias contain itself?", max_nesting);
    }
    if (node.IsScalar()) {
      value.type = Value::Type::untyped;
    } else if (node.IsSequence()) {
      value.type = Value::Type::list;
      for (const auto& item : node) {
        value.items.push_back(convert(item, key, key_place, depth + 1));
      }
    } else if (node.IsMap()) {
      value.type = Value::Type::table;
      value.items = convert_entries(node, depth + 1);
    }
    return value;
  }

 private:
  /// A map's own keys win over merged ones, and an earlier merge over a later one.
  std::vector<Value> convert_entries(const YAML::Node& map, int depth) {
    std::vector<Value> entries;
    std::vector<Value> merged;
    std::set<std::string> keys;
    for (const auto& pair : map) {
      const Place place = place_of(pair.first.Mark());
      if (!pair.first.IsScalar()) {
        fail_at(place, "this key is not a name; write name: value");
      }
      Value entry = convert(pair.second, pair.first.Scalar(), place, depth);
      if (entry.key == "<<") {
        append(merged, entry.type == Value::Type::list ? entry.items : std::vector{entry});
      } else if (keys.insert(entry.key).second) {
        entries.push_back(std::move(entry));
      } else {
        fail_at(place, "{} is given twice; rename or remove one", in_quotes(entry.key));
      }
    }
    for (const Value& source : merged) {
      const Table table(source, "what \"<<\" merges");
      for (const Value& entry : table.entries()) {
        if (keys.insert(entry.key).second) {
          entries.push_back(entry);
        }
      }
    }
    return entries;
  }

  std::string file_;
  Bytes expanded_;
};

/// Refuses tabs as indentation, and no-break spaces. yaml-cpp accepts some such files, and silently
/// builds a different tree from the one that their author meant.
void refuse_false_blanks(std::string_view text, const std::string& file) {
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const auto first = line.find_first_not_of(" \t");
    if (line.starts_with('\t') && first != std::string_view::npos && line[first] != '#') {
      fail_at({file, number, 1}, "YAML cannot be indented with tabs; use spaces");
    }
    if (const auto at = find_no_break_space(line, "#\"'")) {
      refuse_no_break_space({file, number, static_cast<int>(*at) + 1});
    }
  }
}

}  // namespace

Value parse_yaml(const std::string& text, const std::string& file) {
  if (text.size() > max_yaml_size.count) {
    fail_at({file}, "the YAML is larger than {}; check that it is the right file", max_yaml_size);
  }
  refuse_false_blanks(text, file);
  Converter converter(file);
  try {
    return converter.convert(YAML::Load(text), "", {file}, 0);
  } catch (const YAML::DeepRecursion& error) {
    fail_at(converter.place_of(error.mark), "values are nested too deeply; flatten them");
  } catch (const YAML::Exception& error) {
    fail_at(converter.place_of(error.mark), "not valid YAML: {}; check the indentation and quotes",
            error.msg);
  }
}

}  // namespace railyard
