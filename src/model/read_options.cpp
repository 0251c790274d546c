#include "hingewood/model.hpp"
#include "model/parts.hpp"

namespace hingewood {

ReadOptions read_options(std::string_view target, const TrainOptions& options) {
  ReadOptions reading = {.categorical = options.categorical, .target = std::string(target)};
  // Nothing is guessed about a dropped column, so nothing is said about it.
  reading.categorical.insert(reading.categorical.end(), options.drop.begin(), options.drop.end());
  if (!options.weight.empty()) reading.numeric.push_back(options.weight);
  if (options.task == Task::regress && !target.empty()) reading.numeric.emplace_back(target);
  return reading;
}

ReadOptions Model::read_options() const {
  ReadOptions options = {.trained = {parts_, &parts_->schema}};
  if (training_rows() == 0 && schema().features.empty()) {
    // No width: the reader then keeps every index, for `open_rows`.
    options.trained = std::make_shared<const Schema>(Schema{.format = Format::libsvm});
  }
  if (schema().target.empty()) return options;
  (task() == Task::regress ? options.numeric : options.categorical).push_back(schema().target);
  return options;
}

}  // namespace hingewood
