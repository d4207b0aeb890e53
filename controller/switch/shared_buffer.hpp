// A switch's packet memory. Lossless packets count against the port that they came in by, and
// lossy ones against the queue that they wait in.
#pragma once

#include "controller/switch/settings.hpp"

namespace railyard::asic {

/// What one ingress port has in the buffer at one lossless priority.
struct IngressAccount {
  Bytes shared;
  Bytes headroom;  ///< Reserved for each account, beside the shared buffer.
  bool pausing = false;
};

/// The profile's, or else the bytes of a round trip and those of the frames under way at its ends.
Bytes headroom_of(const Pfc& pfc, const PortSettings& port);

class SharedBuffer {
 public:
  void resize(Bytes size) { size_ = size; }

  /// A queue may grow as large as what is still free: a dynamic threshold, with alpha 1.
  bool admit(Bytes packet, Bytes queue_depth);
  void release(Bytes packet);

  /// What passes XOFF, or finds the buffer full, takes headroom and starts a pause.
  bool admit(Bytes packet, IngressAccount& account, Bytes xoff, Bytes headroom);
  void release(Bytes packet, IngressAccount& account, Bytes xon);

 private:
  Bytes size_;
  Bytes used_;
};

}  // namespace railyard::asic
