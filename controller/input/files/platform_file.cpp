#include "controller/input/files/platform_file.hpp"

#include <map>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/input/files/scenario_tables.hpp"
#include "controller/model/fabric/fabric_keys.hpp"

namespace railyard {
namespace {

Value find_platform(const Value& name, const std::filesystem::path& folder) {
  if (name.as_string().find('/') != std::string::npos || lower(name.text).ends_with(".toml")) {
    const auto file = folder / name.text;
    if (std::error_code error; !std::filesystem::exists(file, error)) {
      name.fail("there is no file {}; the path is relative to the {}", in_quotes(file.string()),
                name.type == Value::Type::word ? "current folder" : "fabric file");
    }
    return read_toml(file);
  }
  const std::map<std::string, std::string> built_in{
#include "platforms.inc"
  };
  const Names names = transformed(built_in, [](const auto& entry) { return entry.first; });
  const std::string& chosen = names[name.as_choice(names, "platform")];
  Value platform = parse_toml(built_in.at(chosen), chosen);
  // The user cannot open a built-in file, so complaints point at the line that chose it.
  for (Value& entry : platform.items) {
    entry.place = name.place;
  }
  return platform;
}

}  // namespace

Value read_platform(const Value& name, const std::filesystem::path& folder) {
  Value document = find_platform(name, folder);
  const Table platform(document, "a platform");
  check_format(platform);
  platform.allow(names_of(platform_keys()));
  return document;
}

}  // namespace railyard
