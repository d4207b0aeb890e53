// This is the accounting of packet memory in Railyard's model of a switch. A lossy packet, one
// whose priority allows drops, counts against the queue that it waits in, and is dropped if that
// queue is too long. A lossless packet counts against the port that it came in by. When that port's
// count passes the XOFF threshold, the switch pauses the sender with priority flow control (PFC),
// until the count falls to XON. Packets that arrive before the pause takes effect go into reserved
// space, called headroom.
#pragma once

#include "controller/switch/settings.hpp"

namespace railyard::asic {

/// The bytes that one ingress port holds in the buffer at one lossless priority.
struct IngressAccount {
  Bytes shared;
  Bytes headroom;  ///< The headroom in use. Each account has its own, outside the shared buffer.
  bool pausing = false;
};

/// Returns the port's headroom. Unless `pfc` sets it, that is the bytes of one round trip on the
/// cable, plus 64 KiB for the frames that are being sent at its two ends.
Bytes headroom_of(const Pfc& pfc, const PortSettings& port);

class SharedBuffer {
 public:
  void resize(Bytes size) { size_ = size; }

  /// Admits a lossy packet, or returns false. A queue may grow as large as the space that is still
  /// free, which is a dynamic threshold with an alpha of 1.
  bool admit(Bytes packet, Bytes queue_depth);
  void release(Bytes packet);

  /// Admits a lossless packet. Bytes that exceed `xoff`, or find the buffer full, go into headroom
  /// and start a pause. Returns false if the headroom is full too.
  bool admit(Bytes packet, IngressAccount& account, Bytes xoff, Bytes headroom);
  void release(Bytes packet, IngressAccount& account, Bytes xon);

 private:
  Bytes size_;
  Bytes used_;
};

}  // namespace railyard::asic
