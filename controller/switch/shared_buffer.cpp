#include "controller/switch/shared_buffer.hpp"

#include <algorithm>

namespace railyard::asic {
namespace {

/// A new profile can set a limit below what is in use.
Bytes room(Bytes limit, Bytes used) { return limit - std::min(limit, used); }

}  // namespace

Bytes headroom_of(const Pfc& pfc, const PortSettings& port) {
  const double in_flight = port.round_trip.count() * port.line_rate.bits_per_second / 8;
  return pfc.headroom.value_or(Bytes{static_cast<std::uint64_t>(in_flight)} + 64_KiB);
}

bool SharedBuffer::admit(Bytes packet, Bytes queue_depth) {
  const bool fits = queue_depth + packet <= room(size_, used_);
  used_ += fits ? packet : Bytes{};
  return fits;
}

void SharedBuffer::release(Bytes packet) { used_ = used_ - packet; }

bool SharedBuffer::admit(Bytes packet, IngressAccount& account, Bytes xoff, Bytes headroom) {
  const Bytes shared = std::min({packet, room(xoff, account.shared), room(size_, used_)});
  const bool fits = packet - shared <= room(headroom, account.headroom);
  if (fits) {
    used_ += shared;
    account.shared += shared;
    account.headroom += packet - shared;
  }
  // Only a packet that leaves ends a pause, so an empty account must not begin one.
  account.pausing |= shared < packet && account.shared + account.headroom > Bytes{};
  return fits;
}

void SharedBuffer::release(Bytes packet, IngressAccount& account, Bytes xon) {
  const Bytes headroom = std::min(packet, account.headroom);
  account.headroom = account.headroom - headroom;
  account.shared = account.shared - (packet - headroom);
  release(packet - headroom);
  account.pausing &= account.headroom > Bytes{} || account.shared > xon;
}

}  // namespace railyard::asic
