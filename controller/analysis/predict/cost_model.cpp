#include "controller/analysis/predict/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace railyard::predict {
namespace {

using traffic::Collective;

struct ByLevel {
  double scale_up = 0;
  double fabric = 0;
  double sites = 0;
};

/// A part of an algorithm. Within a stage the levels transfer at the same time, and stages run one
/// after another.
struct Stage {
  ByLevel bytes;
  ByLevel hops;
};

struct Shape {
  double ranks = 0;
  double domains = 0;
  double sites = 0;

  [[nodiscard]] double width() const { return ranks / domains; }
};

/// Returns the share of a group of `count` that is left without one member.
double others(double count) { return (count - 1) / count; }

/// Every rank sends `bytes` to the next. A domain has a ring for each of its NICs.
Stage ring(Shape shape, double bytes, double steps) {
  const double out_of_domain = shape.domains > 1 ? shape.domains / shape.ranks : 0;
  const double out_of_site = shape.sites > 1 ? shape.sites / shape.ranks : 0;
  return {{bytes * (1 - out_of_domain), bytes * out_of_domain, shape.sites > 1 ? bytes : 0},
          {steps * (1 - out_of_domain), steps * out_of_domain, steps * out_of_site}};
}

/// NCCL's double binary tree: half of the data goes up and down each of two trees. A node is a leaf
/// in one tree, where it sends one half. In the other it has a parent and two children, and sends
/// three halves. Inside a domain the tree is a chain.
Stage tree(Shape shape, double size) {
  const auto sent = [&](double nodes) { return nodes > 1 ? size * std::min(2.0, nodes / 2) : 0; };
  const auto depth = [](double nodes) { return std::ceil(std::log2(nodes)); };
  const double width = shape.width();
  const double in_chain = shape.domains > 1 ? 2 * others(width) : std::min(2.0, width - 1);
  return {{size * in_chain, sent(shape.domains) / width, sent(shape.sites)},
          {2 * (width - 1), 2 * depth(shape.domains), 2 * depth(shape.sites)}};
}

/// A ring at each level in turn, on ever smaller parts.
std::vector<Stage> hierarchy(Shape shape, double size) {
  const double width = shape.width();
  const double in_site = shape.domains / shape.sites;
  const double between = 2 * others(shape.sites) * size;
  const double site_steps = 2 * (shape.sites - 1);
  return {{{.scale_up = 2 * others(width) * size}, {.scale_up = 2 * (width - 1)}},
          {{.fabric = 2 * others(in_site) * size / width}, {.fabric = 2 * (in_site - 1)}},
          {{0, between / width / in_site, between}, {0, site_steps, site_steps}}};
}

/// Data goes up to a level's switches once, and comes back reduced; the levels form a pipeline.
/// No switch spans sites, so those still make a ring.
std::vector<Stage> in_network(Shape shape, double size) {
  const double in_domain = shape.width() > 1 ? 1 : 0;
  const double in_site = shape.domains > shape.sites ? 1 : 0;
  return {{{in_domain * size, in_site * size / shape.width()},
           {in_domain * (shape.domains > 1 ? 2 : 1), in_site}},
          hierarchy(shape, size).back()};
}

/// A rank sends one message, or a block to every rank.
Stage direct(Shape shape, Collective collective, double size) {
  const ByLevel hops{shape.domains > 1 ? 0.0 : 1.0, shape.domains > 1 ? 1.0 : 0.0,
                     shape.sites > 1 ? 1.0 : 0.0};
  if (!has_blocks(collective)) {
    return {{shape.width() > 1 ? size : 0, size * hops.fabric, size * hops.sites}, hops};
  }
  const double senders = collective == Collective::all_to_all ? shape.ranks / shape.sites : 1;
  return {{size * (shape.width() - 1) / shape.ranks, size * others(shape.domains),
           size * others(shape.sites) * senders},
          hops};
}

std::vector<Stage> stages_of(const Question& question, Shape shape) {
  const auto size = static_cast<double>(question.size.count);
  const double bus_bytes = size * bus_factor(question.collective, question.ranks);
  switch (question.collective) {
    case Collective::all_reduce:
      if (question.method == Method::ring) {
        return {ring(shape, bus_bytes, 2 * (shape.ranks - 1))};
      }
      if (question.method == Method::tree) {
        return {tree(shape, size)};
      }
      return (question.method == Method::sharp ? in_network : hierarchy)(shape, size);
    case Collective::all_gather:
    case Collective::reduce_scatter:
    case Collective::broadcast:
    case Collective::reduce:
      return {ring(shape, bus_bytes, shape.ranks - 1)};
    default:
      return {direct(shape, question.collective, size)};
  }
}

Seconds add(Load& load, double bytes, const Level& level, double oversubscription = 1) {
  if (bytes <= 0) {
    return {};
  }
  const Seconds time{8 * bytes * oversubscription / level.rate.bits_per_second / level.efficiency};
  load = {load.bytes + bytes, load.time + time};
  return time;
}

}  // namespace

std::string Cost::limit() const {
  const Seconds longest = std::max({scale_up.time, fabric.time, between_sites.time});
  if (latency > transfer) {
    return "latency";
  }
  if (longest == between_sites.time) {
    return "sites";
  }
  return longest == fabric.time ? "fabric" : "scale-up";
}

Cost cost_of(const Question& question, const Interconnect& links) {
  const double ranks = question.ranks;
  const double sites = links.sites;
  const Shape shape{ranks, std::min(ranks, std::ceil(ranks / sites / links.domain) * sites), sites};
  const double oversubscription = question.method == Method::sharp ? 1 : links.oversubscription;
  Cost cost;
  for (const auto& [bytes, hops] : stages_of(question, shape)) {
    cost.transfer += std::max({add(cost.scale_up, bytes.scale_up, links.scale_up),
                               add(cost.fabric, bytes.fabric, links.fabric, oversubscription),
                               add(cost.between_sites, bytes.sites, links.between_sites)});
    cost.latency += links.scale_up.latency * hops.scale_up + links.fabric.latency * hops.fabric +
                    links.between_sites.latency * hops.sites;
  }
  return cost;
}

}  // namespace railyard::predict
