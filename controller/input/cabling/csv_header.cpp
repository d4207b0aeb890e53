#include "controller/input/cabling/csv_header.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace railyard {
namespace {

enum class Sense { node, port, near, far, name, filler };

const std::map<std::string, Sense>& vocabulary() {
  static const auto words = [] {
    std::map<std::string, Sense> all;
    const auto add = [&](Sense sense, std::string_view list) {
      for (const std::string& word : split(list, ' ')) {
        all[word] = sense;
      }
    };
    add(Sense::node,
        "node device dev host switch server system sys router leaf spine tor equipment");
    add(Sense::port, "port interface intf iface int if nic hca termination");
    add(Sense::near, "a 1 src source from local left near start origin");
    add(Sense::far,
        "b z 2 dst dest destination target to remote peer neighbor neighbour right far");
    add(Sense::name, "name endpoint");
    add(Sense::filler, "side end number no id connected");
    return all;
  }();
  return words;
}

/// Splits a title into known words: "srcportname" into "src", "port" and "name". Returns false if
/// any part is unknown, as in "Peer Type".
bool split_words(std::string_view text, std::set<std::string>& words) {
  return text.empty() || std::ranges::any_of(vocabulary(), [&](const auto& entry) {
           if (!text.starts_with(entry.first) ||
               !split_words(text.substr(entry.first.size()), words)) {
             return false;
           }
           words.insert(entry.first);
           return true;
         });
}

struct Column {
  std::size_t index = 0;
  std::set<std::string> words;

  [[nodiscard]] bool has(Sense sense) const {
    return std::ranges::any_of(words,
                               [&](const auto& word) { return vocabulary().at(word) == sense; });
  }

  /// Returns -1 for the cable's near end, 1 for its far end, and 0 if the title does not say. "End"
  /// means the far end in "EndDevice", but not in "A End Device".
  [[nodiscard]] int side() const {
    if (has(Sense::near)) {
      return -1;
    }
    return has(Sense::far) || words.contains("end") ? 1 : 0;
  }
};

using Columns = std::vector<Column>;

/// "leaf1" is a node's name in a row of data, where "device1" is a title.
bool names_one_node(const std::string& letters) {
  const auto starts = {"leaf", "spine", "tor", "server", "router"};
  return (letters.ends_with('1') || letters.ends_with('2')) &&
         std::ranges::any_of(starts, [&](const char* start) { return letters.starts_with(start); });
}

/// If there are more than two candidates, drops those such as "Node ID", and then those that name
/// neither end of the cable.
void narrow(Columns& columns) {
  if (columns.size() > 2) {
    std::erase_if(columns, [](const Column& column) { return column.words.contains("id"); });
  }
  if (columns.size() > 2) {
    std::erase_if(columns, [](const Column& column) { return column.side() == 0; });
  }
}

/// Tops `columns` up from those that only name a side, such as "Source" or "side_a_name".
void fill(Columns& columns, Columns vague) {
  if (columns.size() + vague.size() > 2 && columns.size() == 1) {
    std::erase_if(vague, [&](const Column& column) {
      return column.side() == 0 || column.side() == columns[0].side();
    });
  }
  if (columns.size() < 2) {
    narrow(vague);
    append(columns, vague);
    std::ranges::sort(columns, {}, &Column::index);
  }
}

/// Scores how well a port's title goes with a node's, as "Switch Port" does with "Switch".
std::ptrdiff_t affinity(const Column& node, const Column& port) {
  return (node.side() == port.side() ? 2 : 0) +
         std::ranges::count_if(node.words, [&](const auto& word) {
           return vocabulary().at(word) == Sense::node && port.words.contains(word);
         });
}

}  // namespace

/// Each title is cut into known words, which say whether the column is a node or a port, and which
/// end of the cable it is on. Columns with an unknown word are ignored. The rest are narrowed, or
/// topped up from vaguer titles, until two nodes and two ports remain. Each port then goes to the
/// node whose title it resembles more.
std::optional<CableColumns> cable_columns(const std::vector<std::string>& header) {
  constexpr std::size_t longest = 40;
  Columns nodes;
  Columns ports;
  Columns vague;
  CableColumns found;
  for (std::size_t i = 0; i < header.size(); ++i) {
    std::string letters = lower(header[i]);
    std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    Column column{i};
    if (letters == "enabled" || letters.ends_with("interfaceenabled")) {
      found.enabled = i;
    } else if (letters.size() > longest || names_one_node(letters) ||
               !split_words(letters, column.words)) {
      continue;
    } else if (column.has(Sense::port)) {
      ports.push_back(column);
    } else if (column.has(Sense::node)) {
      nodes.push_back(column);
    } else if (column.side() != 0 || column.has(Sense::name)) {
      vague.push_back(column);
    }
  }
  narrow(nodes);
  narrow(ports);
  if (nodes.size() == 2) {
    fill(ports, vague);
  } else {
    fill(nodes, vague);
  }
  if (nodes.empty()) {
    std::swap(nodes, ports);
  }
  if (nodes.size() != 2 || (ports.size() != 2 && !ports.empty())) {
    return std::nullopt;
  }
  if (nodes[0].side() > nodes[1].side()) {
    std::swap(nodes[0], nodes[1]);
  }
  found.nodes = {nodes[0].index, nodes[1].index};
  if (!ports.empty()) {
    const auto straight = affinity(nodes[0], ports[0]) + affinity(nodes[1], ports[1]);
    const auto crossed = affinity(nodes[0], ports[1]) + affinity(nodes[1], ports[0]);
    // Where the words do not tell, the columns' order does.
    if (crossed > straight || (crossed == straight && nodes[0].index > nodes[1].index)) {
      std::swap(ports[0], ports[1]);
    }
    found.ports = {{ports[0].index, ports[1].index}};
  }
  return found;
}

}  // namespace railyard
