// The methods of a transfer side by side, as text and as JSON. Pure.
#pragma once

#include "controller/lessons/transfer/transfer.hpp"

namespace railyard {

std::string transfer_tables(const TransferResult& result);
/// Every captured packet, method by method.
std::string packet_lists(const TransferResult& result);
std::string transfer_json(const TransferResult& result, bool with_packets);

}  // namespace railyard
