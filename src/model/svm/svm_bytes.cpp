#include "model/svm/svm_model.hpp"

#include <cmath>

namespace hingewood::model {

void write_reports(ByteWriter& out, std::span<const FitReport> reports) {
  for (const FitReport& report : reports) {
    out.number(report.objective);
    out.number(report.dual_objective);
    out.flag(report.converged);
    out.number(report.iterations);
    out.number(report.margin);
    out.number(report.counts.on_margin);
    out.number(report.counts.inside);
    out.number(report.counts.wrong_side);
  }
}

std::vector<FitReport> read_reports(ByteReader& in, std::size_t functions) {
  std::vector<FitReport> reports;
  while (reports.size() < functions) {
    // A braced list is evaluated in order.
    reports.push_back(
        {.objective = in.number<double>(),
         .dual_objective = in.number<double>(),
         .converged = in.flag(),
         .iterations = in.number<std::int64_t>(),
         .margin = in.number<double>(),
         .counts = {in.number<std::size_t>(), in.number<std::size_t>(), in.number<std::size_t>()}});
  }
  return reports;
}

void write_calibration(ByteWriter& out, std::span<const Sigmoid> calibration) {
  out.number(calibration.size());
  for (const Sigmoid& sigmoid : calibration) {
    out.number(sigmoid.slope);
    out.number(sigmoid.offset);
  }
}

std::vector<Sigmoid> read_calibration(ByteReader& in, const ModelShape& shape,
                                      std::size_t functions) {
  std::vector<Sigmoid> calibration(in.count(2 * sizeof(double)));
  in.require(
      calibration.empty() || (shape.task == Task::classify && calibration.size() == functions),
      "the calibration has the wrong size");
  for (Sigmoid& sigmoid : calibration) {
    sigmoid = {in.number<double>(), in.number<double>()};
    in.require(sigmoid.slope > 0 && std::isfinite(sigmoid.slope) && std::isfinite(sigmoid.offset),
               "the calibration is out of range");
  }
  return calibration;
}

}  // namespace hingewood::model
