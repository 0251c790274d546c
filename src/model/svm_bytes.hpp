#pragma once

#include <span>
#include <vector>

#include "model/learner.hpp"

/// The parts of a model file that kernel and linear SVMs share.
namespace hingewood {

void write_reports(ByteWriter& out, std::span<const FitReport> reports);
std::vector<FitReport> read_reports(ByteReader& in, std::size_t functions);

void write_calibration(ByteWriter& out, std::span<const Sigmoid> calibration);
std::vector<Sigmoid> read_calibration(ByteReader& in, const ModelShape& shape,
                                      std::size_t functions);

}  // namespace hingewood
