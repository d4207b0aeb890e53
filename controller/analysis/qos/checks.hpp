// A review of QoS settings (see review.hpp) has two kinds of check: those of one port, and those of
// the agreement between ports. This header declares both, and the list to which they add their
// remarks.
#pragma once

#include "controller/analysis/qos/review.hpp"

namespace railyard::qos {

/// A finding is a mistake. A note is something that may be intended, or could not be checked.
enum class Weight { finding, note };

struct Wording {
  std::string summary;
  std::string evidence;
  std::string remedy;
};

/// Gathers remarks. If the same remark is made about several groups of a device's ports, it is kept
/// once, with all of those ports.
class Remarks {
 public:
  void add(Weight weight, const std::string& check, std::vector<std::string> nodes,
           const Wording& wording, const std::vector<std::string>& ports = {});
  void add(Weight weight, const std::string& check, const Passage& passage, const Wording& wording);
  [[nodiscard]] std::vector<Remark> of(Weight weight) const;

 private:
  struct Entry {
    Weight weight;
    Remark remark;
    std::vector<std::string> ports;
  };
  std::vector<Entry> entries_;
};

/// Checks how one group of ports treats RoCE. A Passage (see review.hpp) says which class and queue
/// a RoCE packet gets on those ports. `all` holds the passages of every device's ports that carry
/// RoCE.
void check_passage(const Passage& passage, const std::vector<Passage>& all, const Given& given,
                   Remarks& remarks);
/// Checks that all devices and ports agree on RoCE's DSCP and priority, on PFC and on DCQCN.
void check_agreement(const std::vector<Passage>& all, Remarks& remarks);

/// Returns a lower bound for a port's PFC headroom, which must hold what still arrives after a
/// pause is sent. The bound is two frames, plus what the port's rate brings in during one round
/// trip of the cable and the sender's reaction time.
Bytes needed_headroom(BitRate rate, double cable_metres, std::optional<int> mtu);

}  // namespace railyard::qos
