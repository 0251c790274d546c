#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "report/report_data.hpp"

/// A report's HTML.
namespace hingewood::reporting {

/// Empty without scores.
std::string score_table(const ReportData& data);

/// Empty if no row is wrong.
std::string worst_table(const ReportData& data);

/// Lays out the figures as they are added.
class Sections {
 public:
  Sections(const Report& report, const Context& context) : report_(&report), context_(&context) {}

  /// Puts the figures since the last section under a heading. `done` is the share of the work.
  void close(std::string_view heading, double done, std::string_view lead = "");

  /// For `Report::element`.
  [[nodiscard]] std::string element() const;

 private:
  const Report* report_;
  const Context* context_;
  std::string html_;
  std::size_t placed_ = 0;
};

}  // namespace hingewood::reporting
