// The body of railyard-asic: one thread for all the nodes of a lab.
#pragma once

namespace railyard::datapath {

/// Answers the messages on the socket, and moves packets, until the other side closes it.
void run_model(int socket);

}  // namespace railyard::datapath
