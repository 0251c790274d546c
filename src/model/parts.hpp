#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "data/preparation.hpp"
#include "hingewood/model.hpp"
#include "model/predictor.hpp"

namespace hingewood {

struct Model::Parts {
  Task task = Task::classify;
  Params params;
  std::size_t training_rows = 0;
  Schema schema;
  Preparation preparation;
  std::vector<std::string> labels;
  LabelKind label_kind = LabelKind::text;
  std::vector<double> class_weights;
  std::unique_ptr<const Predictor> predictor;
};

}  // namespace hingewood
