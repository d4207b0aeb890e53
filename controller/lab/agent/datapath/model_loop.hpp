// This is the event loop of railyard-asic, the process that models the buffers, ECN and PFC of an
// emulated network's switches and NICs. One thread serves all of them: it takes their packets from
// the kernel, and releases each when the model says that it leaves its port.
#pragma once

namespace railyard::datapath {

/// Moves packets and answers the requests on `socket` (see messages.hpp), until the other side
/// closes it.
void run_model(int socket);

}  // namespace railyard::datapath
