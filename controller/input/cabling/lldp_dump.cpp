// Reads both of lldpctl's JSON formats. `-f json0` wraps every value in a list. `-f json` uses a
// list only where there are several values, and uses the name of an interface or a chassis as its
// key. It also reads the JSON of Arista EOS's `show lldp neighbors`, with or without `detail`.
#include <map>
#include <span>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/input/cabling/cabling_files.hpp"
#include "controller/input/document/json_document.hpp"

namespace railyard {
namespace {

constexpr auto remedy =
    "; save the output of `lldpctl -f json`, or of EOS's `show lldp neighbors | json`";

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

/// EOS puts quotes around a name, and writes a MAC address as "001c.73a0.fc18".
std::string eos_identifier(const Value* value) {
  std::string text = text_of(value);
  std::erase(text, '"');
  const bool is_mac = text.size() == 14 && text[4] == '.' && text[9] == '.' &&
                      text.find_first_not_of("0123456789abcdefABCDEF.") == std::string::npos;
  if (is_mac) {
    std::erase(text, '.');
    for (std::size_t at = 2; at < text.size(); at += 3) {
      text.insert(at, ":");
    }
  }
  return text;
}

Advertisement read_eos_summary(const Value& entry) {
  Advertisement said{.local_port = text_of(first(&entry, "port")),
                     .system_name = eos_identifier(first(&entry, "neighborDevice")),
                     .port_id = eos_identifier(first(&entry, "neighborPort"))};
  if (said.local_port.empty() || (said.system_name.empty() && said.port_id.empty())) {
    entry.fail(std::string(R"(a neighbour lacks "port", or "neighborDevice" and "neighborPort")") +
               remedy);
  }
  // The summary does not say what its identifiers are, and has the chassis's where a name is
  // lacking.
  const auto is_mac = [](const std::string& id) { return split(id, ':').size() == 6; };
  said.port_id_type = is_mac(said.port_id) ? "mac" : "";
  if (is_mac(said.system_name)) {
    said.system_name.swap(said.chassis_id);
  }
  return said;
}

Advertisement read_eos_detail(const std::string& local_port, const Value& entry) {
  const std::map<std::string, std::string> types{
      {"interfaceName", "ifname"}, {"macAddress", "mac"}, {"networkAddress", "ip"}};
  const Value* port = first(&entry, "neighborInterfaceInfo");
  const Value* id = first(port, "interfaceId_v2");
  return {.local_port = local_port,
          .system_name = text_of(first(&entry, "systemName")),
          .chassis_id = eos_identifier(first(&entry, "chassisId")),
          .port_id = eos_identifier(id != nullptr ? id : first(port, "interfaceId")),
          .port_id_type = value_or(types, text_of(first(port, "interfaceIdType")), "local"),
          .port_description = eos_identifier(first(port, "interfaceDescription"))};
}

/// The summary is a list of neighbours, and the detailed form is a table of ports.
std::vector<Advertisement> read_eos_neighbours(const Value& neighbours) {
  if (neighbours.type == Value::Type::list) {
    return transformed(neighbours.items, read_eos_summary);
  }
  std::vector<Advertisement> all;
  const Table ports(neighbours, "\"lldpNeighbors\"");
  for (const Value& port : ports.entries()) {
    const Value* entries = member(port, "lldpNeighborInfo");
    if (entries == nullptr) {
      port.fail("the interface " + in_quotes(port.key) + " lacks \"lldpNeighborInfo\"" + remedy);
    }
    for (const Value& entry : each(entries)) {
      all.push_back(read_eos_detail(port.key, entry));
    }
  }
  return all;
}

/// Returns EOS's neighbours, also from among the results that its API returns, or else null.
const Value* find_eos_neighbours(const Value& document) {
  for (const Value& result : each(member(document, "result"))) {
    if (const Value* neighbours = member(result, "lldpNeighbors")) {
      return neighbours;
    }
  }
  return member(document, "lldpNeighbors");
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
  if (const Value* neighbours = find_eos_neighbours(document)) {
    return {.file = file, .neighbours = read_eos_neighbours(*neighbours)};
  }
  if (member(document, "TABLE_nbor") != nullptr ||
      member(document, "TABLE_nbor_detail") != nullptr) {
    fail_at({file}, std::string("this is NX-OS's LLDP output, which is not read") + remedy);
  }
  if (member(document, "lldp-neighbors-information") != nullptr) {
    fail_at({file}, std::string("this is Junos's LLDP output, which is not read") + remedy);
  }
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
