#include <utility>

#include "core/fail.hpp"
#include "core/progress.hpp"
#include "model/blend/blend_parameters.hpp"
#include "model/file/sections.hpp"
#include "model/learner.hpp"
#include "model/train/training_checks.hpp"
#include "model/traits.hpp"

namespace hingewood::model {
namespace {

Params as_member(Params member, const BlendParams& blend, Task task) {
  for (const char* name : {"random_state", "class_weight"})
    set_param(member, name, get_param(blend, name));
  if (task == Task::classify && !traits_of(member, task).has_probabilities)
    set_param(member, "probability", true);
  if (traits_of(member, task).has_out_of_bag_scores) set_param(member, "oob_score", false);
  if (!traits_of(member, task).has_columns)
    fail<ParameterError>(
        "a blend's members share their columns, so none can be precomputed; use another kernel");
  check_params(member, task, nullptr);
  return member;
}

}  // namespace

FitResult learn(const BlendParams& params, const TrainingData& training, const Context& context) {
  if (training.start != nullptr)
    fail<ParameterError>("a warm start does not apply to a blend; leave it out");
  if (training.task == Task::outliers)
    fail<ParameterError>("a blend does not find outliers; use the model svm or forest");
  std::vector<MemberParams> wanted = parse_members(params.members);
  for (MemberParams& each : wanted) each.params = as_member(each.params, params, training.task);
  const auto count = static_cast<double>(wanted.size());
  std::vector<double> weights;
  std::vector<BlendModel::Member> members;
  for (const auto& [weight, own] : wanted) {
    PathMemory memory;  // Each member prepares the rows in its own way.
    TrainingData data = training;
    if (data.memory != nullptr) data.memory = &memory;
    const auto done = static_cast<double>(members.size());
    const Context part = progress_between(context, done / count, (done + 1) / count);
    FitResult result =
        std::visit([&](const auto& chosen) { return learn(chosen, data, part); }, own);
    weights.push_back(weight);
    members.push_back(
        {result.params.value_or(own), std::move(result.preparation), std::move(result.fitted)});
  }
  return {{},
          make_fitted<BlendModel>(std::move(weights), std::move(members),
                                  training.targets.labels.size(), training.input->schema())};
}

FittedPtr read_fitted(const BlendParams& params, ByteReader& in, const ModelShape& shape) {
  in.require(shape.task != Task::outliers && shape.training_rows > 0,
             "the task does not suit a blend");
  std::vector<double> weights;
  std::vector<BlendModel::Member> members;
  for (const MemberParams& wanted : parse_members(params.members)) {
    weights.push_back(wanted.weight);
    BlendModel::Member& member = members.emplace_back();
    in.section("MEMB", [&](ByteReader& part) {
      part.section("PARM",
                   [&](ByteReader& own) { member.params = read_params(own, "a blend's member"); });
      part.require(member.params.index() == wanted.params.index() &&
                       traits_of(member.params, shape.task).has_columns,
                   "a member is of the wrong kind");
      member.preparation = read_preparation(part, shape.schema->width);
      member.fitted =
          std::visit([&](const auto& own) { return read_fitted(own, part, shape); }, member.params);
    });
    in.require(std::visit([](const auto& kind) { return kind.has_probabilities(); },
                          *member.fitted) == (shape.task == Task::classify),
               "a member lacks probabilities");
  }
  return make_fitted<BlendModel>(std::move(weights), std::move(members), shape.classes,
                                 *shape.schema);
}

}  // namespace hingewood::model
