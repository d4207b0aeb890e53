// Scripts rely on Railyard's exit code to tell a faulty fabric (the network under test) from a
// mistake in their own input. So every failure that a user can see is thrown as an Error, which
// carries the exit code that the program ends with.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace railyard {

enum class ExitCode { ok = 0, fabric_at_fault = 1, bad_input = 2, machine = 3, untrusted = 4 };

/// The base of Railyard's exceptions. Its message should name the place, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// An Error with a fixed exit code. A message that is given alone is taken as it is, so it may hold
/// a user's braces. A message that is followed by arguments is a format, as for fmt::format.
template <ExitCode Code>
struct ErrorWith : Error {
  explicit ErrorWith(const std::string& message) : Error(Code, message) {}
  template <typename... Args>
    requires(sizeof...(Args) > 0)
  explicit ErrorWith(fmt::format_string<Args...> format, Args&&... args)
      : Error(Code, fmt::vformat(format, fmt::make_format_args(args...))) {}
};

/// The network under test failed, for example because a connection across it broke.
using FabricError = ErrorWith<ExitCode::fabric_at_fault>;

/// A file, flag or environment variable that the user gave is wrong.
using InputError = ErrorWith<ExitCode::bad_input>;

/// This machine cannot do the work, for example because a program or a permission is missing.
using MachineError = ErrorWith<ExitCode::machine>;

/// A measurement may not reflect the network under test (see "Untrusted" in docs/glossary.md).
using UntrustedError = ErrorWith<ExitCode::untrusted>;

}  // namespace railyard
