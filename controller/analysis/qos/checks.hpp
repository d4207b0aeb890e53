// A review has two kinds of check: those of one port, and those of the agreement between ports.
// Both add their remarks to one list, which this header declares.
#pragma once

#include "controller/analysis/qos/review.hpp"

namespace railyard::qos {

enum class Weight { finding, note };

struct Wording {
  std::string summary;
  std::string evidence;
  std::string remedy;
};

/// Gathers remarks, and says once what holds for several groups of a device's ports.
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

/// `all` are the checked passages of every device.
void check_passage(const Passage& passage, const std::vector<Passage>& all, const Given& given,
                   Remarks& remarks);
void check_agreement(const std::vector<Passage>& all, Remarks& remarks);

/// The least that can still arrive after a pause is sent: one round trip of the cable and the
/// sender's reaction time, at the port's rate, and two frames.
Bytes needed_headroom(BitRate rate, double cable_metres, std::optional<int> mtu);

}  // namespace railyard::qos
