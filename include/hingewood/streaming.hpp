#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>

#include "hingewood/metrics.hpp"
#include "hingewood/model.hpp"
#include "hingewood/reading.hpp"

/// A model's work on a file of any length, a batch of rows at a time. No result depends on the size
/// of a batch, and each warning counts the whole file.
namespace hingewood {

struct DataFile {
  std::filesystem::path path;
  /// The reader's settings. The model adds what it knows of its columns.
  ReadOptions options = {};
  std::size_t batch_bytes = TableReader::usual_batch;
};

using PredictionSink = std::function<void(const Table& rows, const Predictions& predictions)>;

/// Hands `sink` each batch, in order, with what `Model::predict_rows` gives for it. The target's
/// column may be absent or hold anything. An error in a later batch comes after the earlier calls.
void predict_file(const Model& model, const DataFile& file, const Extras& extras,
                  const PredictionSink& sink, const Context& context = {});

/// As `evaluate`. Of each row it keeps only the truth, the weight and the predictions.
Evaluation evaluate_file(const Model& model, const DataFile& file, std::string_view target,
                         const ScoreOptions& options, const Context& context = {});

inline Evaluation evaluate_file(const Model& model, const DataFile& file,
                                std::string_view target = {}, const Context& context = {}) {
  return evaluate_file(model, file, target, ScoreOptions(), context);
}

}  // namespace hingewood
