#include "controller/switch/frames.hpp"

#include <gtest/gtest.h>

namespace railyard::asic {
namespace {

std::string from_hex(std::string digits) {
  std::erase(digits, ' ');
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

const std::string write_middle = "c123 12b7 1018 0000  0700ffff 00000011 00abcdef";
const std::string marked_v4 = from_hex(
    "020000000002 020000000001 0800  456b102c 00004000 40110000 0a010001 0a010003" + write_middle);
const std::string marked_v6 = from_hex(
    "020000000002 020000000001 86dd  66b00000 10181140 fd000000000000000000000000000001"
    "fd000000000000000000000000000003" +
    write_middle);

TEST(AsicFrames, PauseNamesOnePriority) {
  const std::string frame = pause_frame(from_hex("020000000001"), 3, 0xffff);
  EXPECT_EQ(frame.substr(0, 26),
            from_hex("0180c2000001 020000000001 8808 0101 0008 000000000000ffff"));
  EXPECT_EQ(frame.size(), 60);
  PauseRequest expected;
  expected[3] = 0xffff;
  EXPECT_EQ(read_pause(frame), expected);
  EXPECT_FALSE(read_pause(marked_v4));
  EXPECT_NEAR(pause_time(0xffff, 100_Gbps).count(), 335.5e-6, 0.1e-6);
}

TEST(AsicFrames, CnpAnswersAMarkedPacket) {
  for (const std::string& frame : {marked_v4, marked_v6}) {
    const Header marked = read_header(frame.substr(ethernet_header)).value();
    EXPECT_EQ(marked.size.count, marked.ipv6 ? 4174 : 4154);
    EXPECT_EQ(marked.dscp, 26);
    EXPECT_TRUE(marked.marked);
    EXPECT_EQ(marked.kind, Kind::request);
    EXPECT_EQ(marked.sequence, 0xabcdef);

    const std::string answer = cnp_frame(frame, marked, 48);
    EXPECT_EQ(answer.substr(0, 12), from_hex("020000000001 020000000002"));
    const Header cnp = read_header(answer.substr(ethernet_header)).value();
    EXPECT_EQ(cnp.size.count, answer.size());
    EXPECT_EQ(answer.size(), marked.ipv6 ? 94 : 74);
    EXPECT_EQ(cnp.kind, Kind::cnp);
    EXPECT_EQ(cnp.dscp, 48);
    EXPECT_EQ(cnp.queue_pair, 0x11);
    EXPECT_EQ(cnp.destination, marked.source);
  }
}

TEST(AsicFrames, ACutHeaderIsNeverRoce) {
  for (const std::string& frame : {marked_v4, marked_v6}) {
    const std::string ip = frame.substr(ethernet_header);
    for (std::size_t length = 0; length < ip.size(); ++length) {
      EXPECT_EQ(read_header(ip.substr(0, length)).value_or(Header{}).kind, Kind::other);
    }
  }
}

}  // namespace
}  // namespace railyard::asic
