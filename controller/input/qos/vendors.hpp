// A QoS file may come from any of several vendors, and nothing in its name says which. Each vendor
// has one source file, which defines a Vendor: how to recognise its files, and how to read one.
// Every vendor is asked about a file, and the one with the strongest match reads it.
#pragma once

#include <algorithm>

#include "controller/input/qos/lines.hpp"

namespace railyard::qos {

/// A QoS file, both as text and as lines of words. There is at least one line.
struct Source {
  const std::string& file;
  const std::string& text;
  std::vector<Line> lines;

  [[nodiscard]] std::ptrdiff_t count(bool (&test)(const Line&)) const {
    return std::ranges::count_if(lines, test);
  }
  [[nodiscard]] bool starts_like_json() const;
};

/// What shows that a file is a vendor's, from the weakest sign to the strongest.
enum class Sign {
  none,
  guess,         ///< Any other vendor's sign is a better one.
  keywords,      ///< It has commands that other vendors have too, as EOS and NX-OS do.
  syntax,        ///< It has a syntax that only this vendor uses.
  keys,          ///< It has this vendor's keys, in a syntax that another may use, such as JSON.
  name_and_keys  ///< It has this vendor's keys, and its extension too.
};

struct Match {
  Sign sign = Sign::none;
  std::ptrdiff_t lines = 0;  ///< How many lines show the sign, to choose between equal signs.
  auto operator<=>(const Match&) const = default;
};

/// The constructor takes every part, so a vendor that lacks one does not compile.
struct Vendor {
  using Recognise = Match(const Source& source);
  /// Fills in a device that already has its name and its file. Throws InputError.
  using Read = void(const Source& source, Device& device);

  constexpr Vendor(std::string_view name, std::string_view in_errors, std::string_view in_help,
                   Recognise& recognise, Read& read)
      : name(name), in_errors(in_errors), in_help(in_help), recognise(recognise), read(read) {}

  std::string_view name;  ///< As reports give it: "Arista EOS".
  /// How errors and the help ask for its files, as in "an {} running-config". The last word of the
  /// name replaces "{}". Neighbours in `vendors` that have the same phrase share it.
  std::string_view in_errors;
  std::string_view in_help;
  Recognise& recognise;
  Read& read;
};

extern const Vendor sonic, nvue, eos, nxos, mlnx_qos, railyard_profile;
/// In the order in which messages list them. Of two equal matches, the earlier vendor's wins.
inline constexpr std::array vendors{&sonic, &nvue, &eos, &nxos, &mlnx_qos, &railyard_profile};

/// Throws InputError if the file is empty, or no vendor's.
const Vendor& vendor_of(const Source& source);

/// For the help: "SONiC, NVUE, EOS or NX-OS configuration, mlnx_qos output, or a profile".
std::string known_formats();

}  // namespace railyard::qos
