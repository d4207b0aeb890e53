// Reads what `lldpctl -f json` or `-f json0` printed on one node.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace railyard {

/// One neighbour, in its own words. Any field but the first may be empty.
struct Advertisement {
  std::string local_port;
  std::string system_name;
  std::string chassis_id;
  std::string port_id;
  std::string port_id_type;  ///< "ifname", "mac", "local" and so on.
  std::string port_description;
};

struct LldpDump {
  std::string file;
  std::string own_name;  ///< Only SONiC adds it.
  std::vector<Advertisement> neighbours;
};

/// Throws InputError.
LldpDump read_lldp_dump(const std::filesystem::path& file);

}  // namespace railyard
