#include "tests/system/lab_text.hpp"

#include <gmock/gmock.h>

#include "common/text.hpp"
#include "controller/lessons/lesson.hpp"
#include "tests/support/lab_blocks.hpp"

namespace railyard {

StudentShell::~StudentShell() { railyard({"down", "--all"}); }

Finished StudentShell::type(const std::string& script) const {
  Command command = railyard_command({});
  command.env["PATH"] = own_program().parent_path().string() + ":" + std::getenv("PATH");
  command.argv = {"bash", "-e", "-o", "pipefail", "-c", "exec 2>&1\n" + script};
  command.folder = folder_.path();
  return run(command, "", hang_limit);
}

void follow_lab(int number, const StudentShell& shell) {
  const Lesson lesson = find_lesson(read_lessons("labs"), std::to_string(number));
  const fs::path record =
      own_program().parent_path() / "../test-results" / ("lab" + std::to_string(number) + ".txt");
  std::string transcript;
  bool started = false;
  bool graded = false;
  for (const fs::path& file : {lesson.text_file(), lesson.key_file()}) {
    for (const LabBlock& block : lab_blocks(read_file(file))) {
      if (block.manual) {
        continue;
      }
      const Finished finished = shell.type(block.script);
      const std::string place = file.string() + ":" + std::to_string(block.line);
      const std::string exchange =
          place + "\n" + block.script + "--\n" + finished.out + finished.err;
      write_file(record, transcript += exchange + "\n");
      const auto unmatched = unmatched_lines(block.expected, finished.out);
      EXPECT_TRUE(finished.status == block.status && unmatched.empty())
          << exchange << "-- it exited with " << finished.status << ", and did not print:\n"
          << join(unmatched, "\n");
      graded = graded ||
               finished.out.find("Lab " + std::to_string(number) + " is done") != std::string::npos;
      if (!std::exchange(started, true)) {
        ASSERT_EQ(finished.status, 0) << "the lab did not start";
        const Finished idle = shell.type("railyard lab check");
        write_file(record, transcript += "before any work\n--\n" + idle.out + "\n");
        EXPECT_EQ(idle.status, 1) << idle.out;
        EXPECT_THAT(idle.out, testing::HasSubstr("hint: "));
      }
    }
  }
  EXPECT_TRUE(graded) << "no command of the text or the key passed `railyard lab check`";
}

}  // namespace railyard
