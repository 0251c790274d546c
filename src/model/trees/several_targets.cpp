// A model of several targets as a model of one of them.

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "model/parts.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

std::string listed(std::span<const TargetInfo> targets) {
  std::vector<std::string> names(targets.size());
  std::ranges::transform(targets, names.begin(), &TargetInfo::name);
  return text::quote_list(names);
}

}  // namespace

void model::require_one_target(const Model& model, std::string_view what) {
  if (model.targets().empty()) return;
  fail<ParameterError>("{} takes one target, and the model has {}; choose one with `for_target`",
                       what, listed(model.targets()));
}

Model Model::for_target(std::string_view name) const {
  if (targets().empty()) fail<ParameterError>("the model has only one target; use it as it is");
  const auto chosen = std::ranges::find(targets(), name, &TargetInfo::name);
  if (chosen == targets().end()) {
    fail<ParameterError>("the model has no target {}; choose one of {}", text::quote(name),
                         listed(targets()));
  }
  std::size_t first = 0;
  for (auto earlier = targets().begin(); earlier != chosen; ++earlier) first += earlier->classes;
  const auto own = [&](auto list) {
    return std::vector(list.begin() + first, list.begin() + first + chosen->classes);
  };
  auto parts = std::make_shared<Parts>(*parts_);
  parts->targets.clear();
  parts->schema.target = chosen->name;
  parts->schema.target_notation = chosen->notation;
  parts->label_kind = chosen->label_kind;
  parts->labels = own(labels());
  parts->class_weights = own(class_weights());

  // The out-of-bag scores are of all the targets together, so they stay behind.
  const model::TreesModel& whole = model::trees_model(*this);
  model::Forest forest = {.trees = {},
                          .out_of_bag = {.rates = whole.forest().out_of_bag.rates},
                          .samples_known = whole.forest().samples_known,
                          .weightless_rows = whole.forest().weightless_rows};
  for (const Tree& tree : whole.trees())
    forest.trees.push_back(tree.for_target(chosen - targets().begin()));
  parts->fitted =
      model::make_fitted<model::TreesModel>(std::move(forest), schema().width, whole.voting());
  return Model(std::move(parts));
}

}  // namespace hingewood
