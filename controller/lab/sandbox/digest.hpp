// A fast hash, which tells contents apart and notices damage. It does not withstand a forger.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "controller/system/fd.hpp"

struct XXH3_state_s;

namespace railyard {

class Digest {
 public:
  static constexpr std::size_t letters = 32;

  Digest();

  /// Where one piece ends and the next begins matters.
  Digest& add(std::string_view piece);
  Digest& add_file(const Fd& file);
  [[nodiscard]] std::string hex() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace railyard
