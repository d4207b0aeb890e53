// The readers of vendors' files. Each fills in a device that has its name and format.
#pragma once

#include "controller/input/qos/lines.hpp"

namespace railyard {
class JsonInput;
}

namespace railyard::qos {

inline constexpr std::size_t most_nvue_interfaces = 4096;

void read_sonic(std::string_view json, Device& device);
void read_eos(const std::vector<Line>& lines, Device& device);
void read_nxos(const std::vector<Line>& lines, Device& device);
void read_mlnx_qos(const std::vector<Line>& lines, Device& device);

/// Of a config_db.json, or of a dump of the database.
JsonInput sonic_tables(std::string_view json, const std::string& file);

/// NVUE's two forms say the same: each setting is the words after "nv set".
std::vector<Line> nvue_commands(const std::vector<Line>& lines);
std::vector<Line> nvue_settings(const Value& yaml);
void read_nvue(const std::vector<Line>& settings, Device& device);
/// "swp1-3,5,swp7s0-1", one by one.
Names nvue_interfaces(const Line& line, const std::string& list);

}  // namespace railyard::qos
