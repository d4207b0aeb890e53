// The guest's clock counts one nanosecond for each instruction. A scalar loop needs at least three
// for an element (load, operate, store), so a figure below that shows vector instructions.
#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/peers/sections.hpp"
#include "controller/report/text/columns.hpp"
#include "trafficgen/runtime/arithmetic.hpp"

namespace railyard::peers {
namespace {

using traffic::DataType;
using traffic::ReduceOp;

double instructions_per_element(DataType type, ReduceOp op) {
  constexpr std::size_t elements = 1U << 14U;
  constexpr int attempts = 5;  // An interrupt can spoil one.
  const std::vector<std::byte> operand(elements * traffic::element_bytes(type));
  std::vector<std::byte> result(operand.size());
  auto least = std::chrono::nanoseconds::max();
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    traffic::reduce(type, op, result, result.data(), operand.data());
    least = std::min(least, std::chrono::steady_clock::now() - start);
  }
  return static_cast<double>(least.count()) / elements;
}

}  // namespace

void show_reduction() {
  std::vector<Row> rows{{"type", "sum", "prod", "max", "min"}};
  for (const DataType type : traffic::all_data_types()) {
    Row& row = rows.emplace_back(Row{to_string(type)});
    for (const ReduceOp op : {ReduceOp::sum, ReduceOp::prod, ReduceOp::max, ReduceOp::min}) {
      row.push_back(fmt::format("{:.2f}", instructions_per_element(type, op)));
    }
  }
  fmt::print("Reduction, in instructions for an element\n{}\n", align_columns(rows, "<>>>>"));
}

}  // namespace railyard::peers
