// TCP has no completion: send() returns once the kernel holds a copy. So the target answers with
// one byte when it has read everything.

#include "trafficgen/ends/transfer_end.hpp"

namespace railyard::traffic {
namespace {

class TcpEnd final : public TransferEnd {
 public:
  TcpEnd(TransportContext& context, std::span<std::byte> buffer, const TcpSettings& settings)
      : TransferEnd(context, buffer),
        socket_(context, settings, {initiator_rank, target_rank}, 0, 0, [this] { move_data(); }) {}

  [[nodiscard]] std::string offer() const override { return socket_.offer(); }

  void accept(std::string_view offer) override {
    busy_ = true;
    socket_.accept(offer);
  }

  void expect() override {
    incoming_ = buffer_;
    outgoing_ = {&reply_, 1};
    busy_ = true;
    socket_.await(DataSocket::Until::readable);
  }

  void start() override {
    outgoing_ = buffer_;
    incoming_ = {&reply_, 1};
    move_data();
  }

 private:
  /// The socket calls this too when it has connected. Nothing is left to move then.
  void move_data() {
    busy_ = !(initiates() ? send_rest() && receive_rest() : receive_rest() && send_rest());
  }

  // These two return false if they have to wait for the socket.
  bool send_rest() {
    while (!outgoing_.empty()) {
      const std::size_t moved = socket_.send(outgoing_);
      if (moved == 0) {
        return false;
      }
      outgoing_ = outgoing_.subspan(moved);
    }
    return true;
  }

  bool receive_rest() {
    for (; !incoming_.empty(); ++counts_.receives) {
      const std::size_t moved = socket_.receive(incoming_);
      if (moved == 0) {
        return false;
      }
      incoming_ = incoming_.subspan(moved);
    }
    return true;
  }

  DataSocket socket_;
  std::span<std::byte> outgoing_;
  std::span<std::byte> incoming_;
  std::byte reply_{};
};

}  // namespace

std::unique_ptr<TransferEnd> make_tcp_end(TransportContext& context, std::span<std::byte> buffer,
                                          const TcpSettings& settings) {
  return std::make_unique<TcpEnd>(context, buffer, settings);
}

}  // namespace railyard::traffic
