// A QoS file holds a switch's or a NIC's settings for PFC, ECN and queues. It may come from any of
// several vendors, and its name seldom says which. Each vendor therefore has one source file, which
// says how to recognise that vendor's files and how to read one. Every vendor is asked about a
// file, and the one with the strongest match reads it.
//
// To add a vendor, add its name to VendorId, and define its `declare_vendor` in a new file in this
// folder. The end of eos.cpp is an example.
#pragma once

#include <boost/describe/enum.hpp>

#include <algorithm>

#include "controller/input/qos/lines.hpp"

namespace railyard::qos {

/// What shows that a file is a vendor's, from the weakest sign to the strongest.
enum class Sign {
  none,
  guess,         ///< The file may be this vendor's, if no other vendor claims it.
  keywords,      ///< The file has commands in a style that vendors share, as EOS and NX-OS do.
  syntax,        ///< The file has a syntax that only this vendor uses.
  keys,          ///< The file has this vendor's keys, in a shared syntax such as JSON.
  name_and_keys  ///< The file has this vendor's keys, and its name has this vendor's extension.
};

struct Match {
  Sign sign = Sign::none;
  std::ptrdiff_t lines = 0;  ///< How many lines show the sign, to choose between equal signs.
  /// A line that no other vendor's file would have, if there is one.
  const Line* telltale = nullptr;
};

/// One device's part of a QoS file, both as text and as lines of words. Vendors are only given a
/// Source that has at least one line.
struct Source {
  const std::string& file;
  const std::string& text;
  std::vector<Line> lines;

  [[nodiscard]] std::ptrdiff_t count(bool (&test)(const Line&)) const {
    return std::ranges::count_if(lines, test);
  }
  /// Returns the first line that passes the test, or null.
  [[nodiscard]] const Line* first(bool (&test)(const Line&)) const;
  /// Returns the match of a vendor whose own syntax the test finds.
  [[nodiscard]] Match match_syntax(bool (&test)(const Line&)) const;
  [[nodiscard]] bool starts_like_json() const;
};

/// The constructor takes every part, so a vendor that lacks one does not compile.
struct Vendor {
  using Recognise = Match(const Source& source);
  /// Fills in a device that already has its name and its file. Throws InputError.
  using Read = void(const Source& source, Device& device);

  constexpr Vendor(std::string_view name, std::string_view in_errors, std::string_view in_help,
                   Recognise& recognise, Read& read)
      : name(name), in_errors(in_errors), in_help(in_help), recognise(recognise), read(read) {}

  std::string_view name;  ///< The name that reports show, such as "Arista EOS".
  /// `in_errors` and `in_help` are the phrases by which error messages and the --help text describe
  /// this vendor's files, such as "an {} running-config". The last word of `name` replaces "{}". If
  /// consecutive vendors in VendorId have the same phrase, it is printed once for all of them: "an
  /// EOS or NX-OS running-config".
  std::string_view in_errors;
  std::string_view in_help;
  Recognise& recognise;
  Read& read;
};

// This is the list of vendors: an ordinary enum class, whose values Boost can also enumerate.
// Messages name the vendors in this order, and of two equal matches the earlier vendor's wins.
BOOST_DEFINE_ENUM_CLASS(VendorId, sonic, nvue, eos, nxos, onyx, junos, dell_sonic, mlnx_qos, niccli,
                        railyard_profile)

/// Each vendor's source file specialises this function. A file whose vendor is not in VendorId does
/// not compile, and a VendorId without a file does not link.
template <VendorId Id>
Vendor declare_vendor();

/// Returns the vendor that matches the file best, or null if none does. Throws InputError if the
/// file has a known format that is not read.
const Vendor* find_vendor(const Source& source);
/// Works like `find_vendor`, but also throws if the file is empty or no vendor recognises it.
const Vendor& vendor_of(const Source& source);
/// Throws InputError if the file has the telltale lines of two vendors. One reader would ignore the
/// other's device.
void refuse_mixed_vendors(const Source& source);

/// Lists the formats for the help, as in "SONiC or NVUE configuration, mlnx_qos output, or a
/// profile".
std::string known_formats();

}  // namespace railyard::qos
