// The frame of a report: its head, its verdict, and its tables and figures.
#pragma once

#include <vector>

#include "controller/model/result/result.hpp"
#include "controller/report/html/markup.hpp"

namespace railyard::html {

/// The gravest last.
enum class Standing { passed, unfinished, failed, untrusted };

Standing standing_of(ExitCode code, bool complete);
Standing standing_of(const CaseResult& outcome);
/// A sign and a word.
Markup badge(Standing standing);
Markup badge(const CaseResult& outcome);

struct Opening {
  std::string title;
  Standing standing = Standing::passed;
  bool stopped = false;  ///< It is known that no more will come.
  Markup cause;          ///< One sentence.
  std::vector<Markup> remarks;
  std::vector<std::pair<std::string, std::string>> facts;  ///< Empty ones are left out.
  std::vector<std::string> warnings;
};

/// Where and how a result was measured.
void add_facts(Opening& opening, const Environment& environment, bool with_dilation = true);
/// The whole file. Its policy lets it load nothing and run nothing.
std::string page(const Opening& opening, const Markup& body);

struct Heading {
  Markup title;
  const char* classes = "";  ///< Of the whole column: "number", "bars" or "name".
};

class Table {
 public:
  explicit Table(std::vector<Heading> headings) : headings_(std::move(headings)) {}

  /// A row that `continues` has no rule above it.
  void add(const std::vector<Markup>& cells, bool continues = false);
  /// Columns without any content are left out, and so is a table without rows.
  [[nodiscard]] Markup finish() const;

 private:
  std::vector<Heading> headings_;
  std::vector<std::pair<std::vector<Markup>, bool>> rows_;
};

Markup figure(std::string_view title, const Markup& content, const Markup& legend,
              std::string_view caption);

}  // namespace railyard::html
