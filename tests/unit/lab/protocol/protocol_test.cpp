#include <gmock/gmock.h>

#include <cstring>
#include <future>

#include "controller/input/files/lab_file.hpp"
#include "controller/lab/protocol/build_id.hpp"
#include "controller/lab/protocol/connection.hpp"
#include "controller/lab/protocol/multiplexer.hpp"
#include "controller/lab/sandbox/pacer.hpp"

namespace railyard {
namespace {

TEST(Connection, CarriesAWholeLab) {
  auto [near, far] = make_socket_pair();
  const StartRequest sent{
      .name = "lab", .source = load_lab("topologies/rail-optimised.toml", {}), .rdma = false};
  auto sending = std::async(
      [&, socket = std::move(near)]() mutable { return Connection(std::move(socket)).send(sent); });
  Connection receiver(std::move(far));
  const auto received = std::get<StartRequest>(receiver.receive().value());
  EXPECT_TRUE(sending.get());
  EXPECT_FALSE(received.rdma);
  EXPECT_EQ(received.source.fabric.scale_up.value().rate, sent.source.fabric.scale_up.value().rate);
  EXPECT_EQ(received.source.topology.nodes.back().exec, sent.source.topology.nodes.back().exec);
  EXPECT_EQ(received.source.files.at("cabling.csv").content,
            sent.source.files.at("cabling.csv").content);
  EXPECT_FALSE(receiver.receive().has_value());
}

TEST(Connection, RefusesAMessageOfAnotherBuild) {
  const std::uint64_t own = build_id();
  std::string message = encode(InfoRequest{});
  ASSERT_EQ(std::memcmp(message.data(), &own, sizeof own), 0);
  message.front() ^= 1;
  auto [near, far] = make_socket_pair();
  write_all(near.get(), message);
  EXPECT_THAT([socket = &far] { Connection(std::move(*socket)).receive(); },
              testing::ThrowsMessage<MachineError>(testing::HasSubstr("another build")));
}

TEST(Multiplexer, KeepsConnectionsApartAndDeliversAllBeforeAClose) {
  auto [host_end, guest_end] = make_socket_pair();
  std::vector<Fd> accepted;
  Multiplexer host(std::move(host_end), {});
  Multiplexer guest(std::move(guest_end),
                    {.on_connection = [&](Fd socket) { accepted.push_back(std::move(socket)); }});
  const std::vector<std::string> sent{std::string(100'000, 'a'), "b"};
  for (const auto& data : sent) {
    auto [ours, theirs] = make_socket_pair();
    host.attach(std::move(theirs));
    write_all(ours.get(), data);
  }
  std::vector<std::string> received(sent.size());
  for (int round = 0; round < 100; ++round) {
    ASSERT_TRUE(host.pump({}) && guest.pump({}));
    for (std::size_t i = 0; i < accepted.size(); ++i) {
      set_nonblocking(accepted[i].get());
      received[i] += read_some(accepted[i].get()).value_or("");
    }
  }
  EXPECT_FALSE(host.has_connections() || guest.has_connections());
  EXPECT_TRUE(received == sent);
}

TEST(Pacer, HoldsAnInteractiveGuestToTheWallClockButNotAWorkingOne) {
  Pacer pacer(true, Seconds{60});
  pacer.hear({Seconds{1}, false});
  EXPECT_TRUE(pacer.frozen());
  pacer.advance(Seconds{0.5}, true, false);
  EXPECT_EQ(pacer.next_check(), Seconds{0.5});
  pacer.advance(Seconds{0.5}, true, false);
  EXPECT_FALSE(pacer.frozen());
  pacer.hear({Seconds{9}, true});
  EXPECT_FALSE(pacer.frozen());
}

TEST(Pacer, AGuestIsHungOnlyIfItRanWithoutAHeartbeat) {
  Pacer pacer(false, Seconds{3});
  pacer.hear({});
  pacer.advance({}, false, false);
  pacer.advance(Seconds{3600}, true, true);
  EXPECT_FALSE(pacer.frozen() || pacer.hung());
  for (int second = 0; second < 4; ++second) {
    pacer.advance(Seconds{1}, true, false);
  }
  EXPECT_TRUE(pacer.hung());
}

}  // namespace
}  // namespace railyard
