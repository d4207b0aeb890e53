// Scripts rely on Railyard's exit code to tell a faulty fabric (the network under test) from a
// mistake in their own input. So every failure that a user can see is thrown as an Error, which
// carries the exit code that the program ends with.
#pragma once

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

/// The network under test failed, for example because a connection across it broke.
struct FabricError : Error {
  explicit FabricError(const std::string& message) : Error(ExitCode::fabric_at_fault, message) {}
};

/// A file, flag or environment variable that the user gave is wrong.
struct InputError : Error {
  explicit InputError(const std::string& message) : Error(ExitCode::bad_input, message) {}
};

/// This machine cannot do the work, for example because a program or a permission is missing.
struct MachineError : Error {
  explicit MachineError(const std::string& message) : Error(ExitCode::machine, message) {}
};

/// A measurement may not reflect the network under test (see "Untrusted" in docs/glossary.md).
struct UntrustedError : Error {
  explicit UntrustedError(const std::string& message) : Error(ExitCode::untrusted, message) {}
};

}  // namespace railyard
