// Probes look like RoCE to the switches, so a flow label steers them as it would a queue pair. They
// name a queue pair that does not exist, and the NIC at the far end discards them.
#pragma once

#include "controller/lab/agent/nodes/inet.hpp"
#include "controller/lab/agent/nodes/lab_parts.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

class ProbeSockets {
 public:
  enum class Kind : std::uint8_t { timed, counted, large, load };

  /// What arrives is recorded in `probes`.
  ProbeSockets(const LabParts& lab, std::vector<Probe>& probes);

  /// `size` is that of the IP packet; the smallest probe if absent.
  void send(std::size_t probe, Kind kind, int size = 0);
  void collect();

  /// Starts listening on every switch, for `sightings`.
  void watch_switches();
  /// For each probe, the ports that took it in, as a node and the index of its interface.
  std::vector<std::set<std::pair<std::string, int>>> sightings();

 private:
  struct Sender {
    Fd socket;
    Endpoint to;
    int headers = 0;
  };

  const LabParts& lab_;
  std::vector<Probe>& probes_;
  std::vector<Fd> receivers_;
  std::map<std::string, Fd> switches_;
  std::map<std::size_t, Sender> senders_;
  std::vector<char> packet_;
};

}  // namespace railyard
