// `railyard transfer` moves a buffer between two emulated GPUs by several methods, but not every
// method can join every two GPUs. Writing or reading the other GPU's memory directly (a store or a
// load) needs both GPUs in one scale-up domain (such as an NVLink group), and TCP needs them in
// different hosts. pair_gpus() chooses the GPU that starts the transfers, and a target for each
// method.
#pragma once

#include "controller/lessons/transfer/transfer.hpp"
#include "controller/model/scenario/placement.hpp"

namespace railyard {

struct Pairing {
  Rank initiator;
  std::vector<std::pair<traffic::Method, Rank>> targets;
  /// Says why each method that cannot reach its target is left out.
  std::vector<std::string> notes;
};

/// Throws InputError if the request names a GPU that does not exist, or names a method that cannot
/// reach its target. A request that names no methods asks for all of them. A method that cannot
/// reach its target is then left out, with a note.
Pairing pair_gpus(const Fabric& fabric, const TransferRequest& request);

}  // namespace railyard
