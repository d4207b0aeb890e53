// Every failure that a user can see carries the exit code that scripts rely on.
#pragma once

#include <stdexcept>
#include <string>

namespace railyard {

enum class ExitCode { ok = 0, fabric_at_fault = 1, bad_input = 2, machine = 3, untrusted = 4 };

/// A message names the place, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

struct FabricError : Error {
  explicit FabricError(const std::string& message) : Error(ExitCode::fabric_at_fault, message) {}
};

struct InputError : Error {
  explicit InputError(const std::string& message) : Error(ExitCode::bad_input, message) {}
};

struct MachineError : Error {
  explicit MachineError(const std::string& message) : Error(ExitCode::machine, message) {}
};

struct UntrustedError : Error {
  explicit UntrustedError(const std::string& message) : Error(ExitCode::untrusted, message) {}
};

}  // namespace railyard
