// The sandbox's guest can boot either of two kernels, which place Soft-RoCE differently.
#pragma once

namespace railyard {

enum class Kernel {
  /// The newest in Debian 13's backports. From Linux 7.1, Soft-RoCE works in a network namespace.
  backports,
  /// Debian 13's own Linux 6.12, which is like the kernels that `--on host` meets.
  stable,
};

}  // namespace railyard
