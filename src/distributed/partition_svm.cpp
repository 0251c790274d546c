// Linear and landmark SVMs on partitions, in rounds of sums.

#include <atomic>
#include <numeric>
#include <optional>
#include <utility>

#include "data/schema.hpp"
#include "distributed/partition_sample.hpp"
#include "model/learner.hpp"
#include "model/svm/calibrate.hpp"
#include "model/train/training_checks.hpp"
#include "svm/approximate/landmark_fit.hpp"

namespace hingewood {

using namespace distributed;

struct SvmPartition::State {
  std::unique_ptr<const linear::RowSource> source;
  std::vector<std::int32_t> classes;
  std::vector<double> values;
  std::vector<double> weights;
  std::size_t first_row = 0;
};

SvmPartition::SvmPartition(const PartitionPlan& plan, const Examples& partition, std::size_t index,
                           std::string_view basis, double cache_share, const Context& context) {
  require_unchanged(plan, partition, index);
  std::unique_ptr<const linear::RowSource> source;
  with_threads(context, [&] {
    Matrix rows = prepare(
        plan, data::InputRows(partition.features, plan.parts().model.schema, context.quiet()),
        context);
    if (const SvmParams* params = kernel_params(plan)) {
      const Sample chosen = read_sample(basis);
      source =
          std::make_unique<svm::LandmarkRows>(chosen.kernel(*params), chosen.rows, std::move(rows),
                                              cache_share * params->cache_size * 0x1p20);
    } else {
      source = std::make_unique<linear::MatrixRows>(std::move(rows));
    }
  });
  state_ = std::make_shared<const State>(
      State{std::move(source), plan.parts().codes_of(partition.classes), partition.values,
            partition.weights, size_before(plan, index).rows});
}

std::vector<double> SvmPartition::answer(std::span<const double> question,
                                         const Context& context) const {
  const linear::Round round = linear::decode_round(question);
  if (round.centre.size() != state_->source->columns())
    fail("the question is from another fit than the partition");
  return linear::sum_round(
      round,
      {state_->source.get(), state_->classes, state_->values, state_->weights, state_->first_row},
      context);
}

struct SvmRounds::State {
  PartitionPlan plan;
  Sample basis;
  Context context = {};
  std::atomic<double> progress = 0;
  std::optional<svm::LandmarkFit> landmarks = std::nullopt;
  std::optional<linear::SummedFit> linear = std::nullopt;
  linear::SummedFit* rounds = nullptr;  ///< In one of the two.
  bool is_finished = false;

  State(PartitionPlan settled, Sample chosen)
      : plan(std::move(settled)), basis(std::move(chosen)) {}
};

SvmRounds::SvmRounds(const PartitionPlan& plan, std::string_view basis, const Model* warm_start,
                     const Context& context)
    : state_(std::make_shared<State>(plan, read_sample(basis))) {
  State& state = *state_;
  const Model::Parts& model = plan.parts().model;
  model::check_params(model.params, model.task, warm_start);
  state.context = {.threads = context.threads,
                   .on_progress = [&state](double share) { state.progress = share; }};
  if (const SvmParams* params = kernel_params(plan)) {
    const KernelFunction kernel = state.basis.kernel(*params);
    const KernelSvm* start = warm_start == nullptr ? nullptr : warm_start->kernel_svm();
    state.rounds = &state.landmarks
                        .emplace(kernel, state.basis.rows, *params, model.labels,
                                 plan.parts().bounds, start, state.context)
                        .rounds();
    return;
  }
  linear::SummedProblem problem = {
      .params = std::get<LinearParams>(model.params),
      .columns = data::encoded_width(model.schema),
      .labels = model.labels,
      .bounds = plan.parts().bounds,
      .is_sparse = data::has_sparse_encoding(model.schema) ||
                   (plan.parts().is_sparse && model.preparation.centers.empty())};
  if (warm_start != nullptr) problem.start = *warm_start->linear_svm();
  state.rounds = &state.linear.emplace(std::move(problem), state.context);
}

bool SvmRounds::is_done() const { return state_->rounds->is_done(); }
double SvmRounds::progress() const { return state_->progress; }
std::vector<double> SvmRounds::question() const {
  return linear::encode_round(state_->rounds->round());
}
void SvmRounds::tell(std::span<const double> answers) { state_->rounds->tell(answers); }

Model SvmRounds::finish(const Context& context) {
  State& state = *state_;
  if (!is_done() || std::exchange(state.is_finished, true))
    fail("finish a fit once, when it is done");
  const PartitionPlan::Parts& plan = state.plan.parts();
  const Model::Parts& model = plan.model;
  state.context.on_warning = context.on_warning;
  if (state.landmarks) {
    return plan.assemble(
        model::make_fitted<model::KernelModel>(state.landmarks->finish(), model.task,
                                               std::get<SvmParams>(model.params),
                                               model::Background{state.basis.background.rows}),
        state.basis.digest);
  }
  LinearSvm svm = state.rounds->finish();
  if (std::get<LinearParams>(model.params).loss == Loss::log) {
    std::vector<std::int32_t> codes(model.labels.size());
    std::iota(codes.begin(), codes.end(), 0);
    svm.calibration = model::own_probabilities(
        {.targets = {model.labels, codes, plan.class_totals}, .class_weights = model.class_weights},
        svm.reports.size());
  }
  return plan.assemble(
      model::make_fitted<model::LinearModel>(std::move(svm), model.task, model.labels.size(),
                                             std::get<LinearParams>(model.params),
                                             model::Background{state.basis.background.rows}),
      state.basis.digest);
}

}  // namespace hingewood
