// Reads both of lldpctl's JSON formats. `-f json0` wraps every value in a list. `-f json` uses a
// list only where there are several values, and uses the name of an interface or a chassis as its
// key.
#include <span>

#include "common/text.hpp"
#include "controller/input/cabling/cabling_files.hpp"
#include "controller/input/document/json_document.hpp"

namespace railyard {
namespace {

constexpr auto remedy = "; save the output of `lldpctl -f json`";

std::span<const Value> each(const Value* value) {
  if (value == nullptr) {
    return {};
  }
  return value->type == Value::Type::list ? std::span(value->items) : std::span(value, 1);
}

const Value* first(const Value* value, std::string_view key) {
  const auto all = each(value != nullptr ? member(*value, key) : nullptr);
  return all.empty() ? nullptr : &all.front();
}

std::string text_of(const Value* value) {
  const Value* inner = first(value, "value");
  return value == nullptr ? "" : std::string(trim((inner != nullptr ? inner : value)->text));
}

/// The name of a chassis, and the table of its fields.
std::pair<std::string, const Value*> open_chassis(const Value* chassis) {
  if (chassis != nullptr && chassis->items.size() == 1 &&
      member(chassis->items[0], "id") != nullptr) {
    return {std::string(trim(chassis->items[0].key)), chassis->items.data()};
  }
  return {text_of(first(chassis, "name")), chassis};
}

Advertisement read_neighbour(const std::string& local_port, const Value& entry) {
  const auto [name, chassis] = open_chassis(first(&entry, "chassis"));
  const Value* port = first(&entry, "port");
  if (local_port.empty() || (chassis == nullptr && port == nullptr)) {
    entry.fail("the interface " + in_quotes(local_port) + " lacks its name, or a chassis and port" +
               remedy);
  }
  const Value* id = first(port, "id");
  return {.local_port = std::string(trim(local_port)),
          .system_name = name,
          .chassis_id = text_of(first(chassis, "id")),
          .port_id = text_of(id),
          .port_id_type = lower(text_of(first(id, "type"))),
          .port_description = text_of(first(port, "descr"))};
}

void read_interfaces(const Value& item, LldpDump& dump) {
  const Table table(item, "an interface");
  if (table.find("name") != nullptr || table.find("chassis") != nullptr) {
    dump.neighbours.push_back(read_neighbour(text_of(first(&item, "name")), item));
    return;
  }
  for (const Value& named : table.entries()) {
    for (const Value& entry : each(&named)) {
      dump.neighbours.push_back(read_neighbour(named.key, entry));
    }
  }
}

/// Blanks the prompts that a copy from a terminal has around the JSON, and keeps lines in place.
std::string without_prompts(std::string text, const std::string& file) {
  std::size_t start = text.find_first_not_of(" \t\n");
  while (start < text.size() && text[start] != '{') {
    for (; start < text.size() && text[start] != '\n'; ++start) {
      text[start] = ' ';
    }
    start = text.find_first_not_of(" \t\n", start);
  }
  if (start >= text.size()) {
    fail_at({file}, std::string("the file holds no JSON object") + remedy);
  }
  if (const auto end = text.rfind("}\n");
      end != std::string::npos && text.find_first_of("{}\"", end + 1) == std::string::npos) {
    text.resize(end + 1);
  }
  return text;
}

}  // namespace

LldpDump read_lldp_dump(const std::filesystem::path& file) {
  const Value document = parse_json(without_prompts(read_text(file, 16_MiB), file), file);
  const Value* lldp = member(document, "lldp");
  if (lldp == nullptr) {
    fail_at({file}, std::string("the JSON has no \"lldp\" key") + remedy);
  }
  LldpDump dump{.file = file};
  for (const Value& part : each(lldp)) {
    const Table table(part, "\"lldp\"");
    if (!table.entries().empty() && table.entries()[0].key != "interface" &&
        table.find("interface") == nullptr) {
      part.fail(std::string("\"lldp\" has no \"interface\" key") + remedy);
    }
    for (const Value& item : each(table.find("interface"))) {
      read_interfaces(item, dump);
    }
  }
  const Value* own = first(first(&document, "lldp_loc_chassis"), "local-chassis");
  dump.own_name = open_chassis(first(own, "chassis")).first;
  return dump;
}

}  // namespace railyard
