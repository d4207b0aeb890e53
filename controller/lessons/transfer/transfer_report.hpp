// What `transfer` prints: the methods side by side, so that their packets and effort can be
// compared.
#pragma once

#include "controller/lessons/transfer/transfer.hpp"

namespace railyard {

std::string transfer_tables(const TransferResult& result);
/// Every captured packet, method by method.
std::string packet_lists(const TransferResult& result);
std::string transfer_json(const TransferResult& result, bool with_packets);

}  // namespace railyard
