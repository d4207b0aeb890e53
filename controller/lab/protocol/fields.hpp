// Serialises the messages between Railyard's programs, each of which is a std::variant of plain
// structs. Boost.PFR walks a struct's fields, so a new message needs no code here. Both ends are
// the same build of Railyard and nothing is stored for another build to read, so the format is
// simply a header and then the fields in order.
#pragma once

#include <boost/pfr/core.hpp>
#include <unistd.h>

#include <cstring>
#include <map>
#include <type_traits>
#include <variant>
#include <vector>

#include "common/errors.hpp"
#include "controller/lab/protocol/build_id.hpp"
#include "controller/system/fd.hpp"

namespace railyard {
namespace fields {

[[noreturn]] inline void reject_foreign_message() {
  throw MachineError(
      "the lab was started by another build of Railyard: run `railyard down`, then start it again. "
      "If this happens with a new lab, install or build all of Railyard's programs again");
}

/// Writer and Reader are the two archives that `transfer` takes. Their `copy` appends a value to
/// `bytes`, or takes one from its front.
struct Writer {
  static constexpr bool reads = false;
  std::string bytes;
  void copy(void* data, std::size_t size) { bytes.append(static_cast<char*>(data), size); }
};

struct Reader {
  static constexpr bool reads = true;
  std::string_view bytes;
  void copy(void* data, std::size_t size) {
    if (size > bytes.size()) {
      reject_foreign_message();
    }
    std::memcpy(data, bytes.data(), size);
    bytes.remove_prefix(size);
  }
};

template <typename T, template <typename...> typename Template>
constexpr bool is_a = false;
template <template <typename...> typename Template, typename... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

/// Writes the length of a string or vector, or reads one, and returns it.
template <typename Archive>
std::size_t transfer_count(Archive& archive, std::size_t count) {
  archive.copy(&count, sizeof count);
  if (Archive::reads && count > archive.bytes.size()) {
    reject_foreign_message();
  }
  return count;
}

/// Writes `value` or reads it, depending on the archive. One function does both, so the two cannot
/// disagree about the order.
template <typename Archive, typename T>
void transfer(Archive& archive, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Seconds>) {
    archive.copy(&value, sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value.resize(transfer_count(archive, value.size()));
    archive.copy(value.data(), value.size());
  } else if constexpr (is_a<T, std::vector>) {
    value.resize(transfer_count(archive, value.size()));
    for (auto&& slot : value) {
      typename T::value_type element = std::move(slot);  // vector<bool> hands out proxies.
      transfer(archive, element);
      slot = std::move(element);
    }
  } else if constexpr (is_a<T, std::map>) {
    std::vector<std::pair<typename T::key_type, typename T::mapped_type>> entries(value.begin(),
                                                                                  value.end());
    transfer(archive, entries);
    value = T(entries.begin(), entries.end());
  } else if constexpr (is_a<T, std::pair>) {
    transfer(archive, value.first);
    transfer(archive, value.second);
  } else if constexpr (is_a<T, std::optional>) {
    bool present = value.has_value();
    transfer(archive, present);
    if (present) {
      transfer(archive, value ? *value : value.emplace());
    }
  } else {
    boost::pfr::for_each_field(value, [&](auto& field) { transfer(archive, field); });
  }
}

/// Returns a variant that holds a default value of its alternative number `index`.
template <typename Message, std::size_t Index = 0>
Message empty_message(std::size_t index) {
  if constexpr (Index == std::variant_size_v<Message>) {
    reject_foreign_message();
  } else {
    return index == Index ? Message(std::in_place_index<Index>)
                          : empty_message<Message, Index + 1>(index);
  }
}

struct Header {
  std::uint64_t build = build_id();
  std::uint64_t index = 0;  ///< Which alternative of the variant follows.
  std::uint64_t size = 0;   ///< The number of bytes that follow.
};

inline bool read_exactly(int fd, void* destination, std::size_t size) {
  for (auto* next = static_cast<char*>(destination); size > 0;) {
    const auto count = TEMP_FAILURE_RETRY(read(fd, next, size));
    if (count <= 0) {
      return false;
    }
    next += count;
    size -= static_cast<std::size_t>(count);
  }
  return true;
}

}  // namespace fields

template <typename Message>
std::string encode_fields(Message message) {
  fields::Writer writer{std::string(sizeof(fields::Header), '\0')};
  std::visit([&](auto& content) { fields::transfer(writer, content); }, message);
  const fields::Header header{.index = message.index(),
                              .size = writer.bytes.size() - sizeof(fields::Header)};
  std::memcpy(writer.bytes.data(), &header, sizeof header);
  return std::move(writer.bytes);
}

/// Returns false if the other side has closed the connection.
template <typename Message>
bool send_fields(int socket, Message message) {
  return write_all(socket, encode_fields(std::move(message)));
}

/// Returns nothing if the other side has closed the connection. Throws MachineError if the message
/// comes from another build.
template <typename Message>
std::optional<Message> receive_fields(int socket) {
  fields::Header header;
  if (!fields::read_exactly(socket, &header, sizeof header)) {
    return std::nullopt;
  }
  if (header.build != build_id()) {
    fields::reject_foreign_message();
  }
  std::string body(header.size, '\0');
  if (!fields::read_exactly(socket, body.data(), body.size())) {
    return std::nullopt;
  }
  fields::Reader reader{body};
  auto message = fields::empty_message<Message>(header.index);
  std::visit([&](auto& content) { fields::transfer(reader, content); }, message);
  return message;
}

}  // namespace railyard
