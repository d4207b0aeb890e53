// A Digest computes one hash of a series of strings and files. The cache of saved QEMU guests
// (snapshots) uses it for two things. Each entry's key is the hash of everything that its guest was
// built from, and each entry holds a checksum that reveals damage. Output files have such a
// checksum too (see output_files.hpp). The inputs are large files, so
// the algorithm is the fast 128-bit XXH3, which is not cryptographic.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "controller/system/fd.hpp"

struct XXH3_state_s;

namespace railyard {

class Digest {
 public:
  static constexpr std::size_t letters = 32;  ///< The length of what `hex` returns.

  Digest();

  /// Hashes the piece with its length, so that "ab" then "c" differs from "a" then "bc".
  Digest& add(std::string_view piece);
  Digest& add_file(const Fd& file);
  [[nodiscard]] std::string hex() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace railyard
