// Not every method can join every two GPUs: a store needs one scale-up domain, and TCP needs two
// hosts. This chooses a target for each method of a transfer.
#pragma once

#include "controller/lessons/transfer/transfer.hpp"
#include "controller/model/scenario/placement.hpp"

namespace railyard {

struct Pairing {
  Rank initiator;
  std::vector<std::pair<traffic::Method, Rank>> targets;
  std::vector<std::string> notes;  ///< Why a method that nobody asked for by name is left out.
};

/// Throws InputError for a GPU that is not there, or a method that cannot reach it.
Pairing pair_gpus(const Fabric& fabric, const TransferRequest& request);

}  // namespace railyard
