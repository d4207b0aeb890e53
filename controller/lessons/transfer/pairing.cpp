#include "controller/lessons/transfer/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace railyard {
namespace {

using traffic::Method;

const Rank& gpu_named(const Fabric& fabric, const std::vector<Rank>& gpus, const char* flag,
                      const std::string& name) {
  std::vector<std::string> names;
  for (const Rank& gpu : gpus) {
    if (names.emplace_back(rank_name(fabric, gpu)) == name || gpu.host == name) {
      return gpu;
    }
  }
  throw InputError("{}: lab \"{}\" has no GPU \"{}\": {}", flag, fabric.name, name,
                   suggest(name, names));
}

/// The default target. Stores and loads go to a GPU of the same scale-up domain, and messages go to
/// the same rail of another host.
const Rank& usual_target(const std::vector<Rank>& gpus, const Rank& initiator, Method method) {
  return *std::ranges::max_element(gpus, {}, [&](const Rank& gpu) {
    const bool inside = share_domain(gpu.seat, initiator.seat);
    return std::tuple(gpu.gpu != initiator.gpu, inside == is_memory_access(method),
                      (gpu.host == initiator.host) == is_memory_access(method),
                      gpu.seat.rail == initiator.seat.rail);
  });
}

/// Returns why the method cannot reach the target, or an empty string if it can.
std::string why_unreachable(const Fabric& fabric, Method method, const Rank& initiator,
                            const Rank& target) {
  const std::string both = rank_name(fabric, initiator) + " and " + rank_name(fabric, target);
  if (is_memory_access(method) && !share_domain(initiator.seat, target.seat)) {
    return fmt::format(
        "{} are not in one scale-up domain, so only a message can pass between them{}", both,
        fabric.scale_up ? "" : " (the fabric has no scale_up_rate)");
  }
  if (method == Method::tcp && initiator.host == target.host) {
    return both + " are in one host, so TCP between them would not use the fabric";
  }
  return "";
}

}  // namespace

Pairing pair_gpus(const Fabric& fabric, const TransferRequest& request) {
  const std::vector<Rank> gpus = place_ranks(fabric, {});
  Pairing pairing{request.initiator.empty() ? gpus.front()
                                            : gpu_named(fabric, gpus, "--from", request.initiator)};
  const bool by_name = !request.plan.methods.empty();
  for (const Method method :
       by_name ? request.plan.methods : methods_under(request.plan.provocation)) {
    const Rank& target = request.target.empty() ? usual_target(gpus, pairing.initiator, method)
                                                : gpu_named(fabric, gpus, "--to", request.target);
    if (target.gpu == pairing.initiator.gpu) {
      throw InputError("{} is at both ends: name another GPU with --from or --to",
                       rank_name(fabric, target));
    }
    const std::string cause = why_unreachable(fabric, method, pairing.initiator, target);
    if (cause.empty()) {
      pairing.targets.emplace_back(method, target);
    } else if (by_name) {
      throw InputError("cannot transfer by {}: {}; choose another method, or another GPU with --to",
                       to_string(method), cause);
    } else {
      pairing.notes.push_back(fmt::format("no {}: {}", to_string(method), cause));
    }
  }
  return pairing;
}

}  // namespace railyard
