#include <algorithm>
#include <atomic>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "data/prepare/uneven_scales.hpp"
#include "data/schema.hpp"
#include "data/sparse_rows.hpp"
#include "distributed/partition_plan.hpp"
#include "model/file/sections.hpp"
#include "model/learner.hpp"
#include "model/svm/background.hpp"
#include "model/svm/calibrate.hpp"
#include "model/train/table_digest.hpp"
#include "model/train/training_checks.hpp"
#include "svm/approximate/landmark_choice.hpp"
#include "svm/approximate/landmark_fit.hpp"
#include "svm/kernel/kernel_function.hpp"

namespace hingewood {
namespace {

using namespace distributed;

/// Null for a linear SVM.
const SvmParams* landmark_params(const PartitionPlan& plan) {
  const Params& params = plan.parts().model.params;
  const auto* kernel = std::get_if<SvmParams>(&params);
  if (kernel == nullptr && !std::holds_alternative<LinearParams>(params))
    fail<ParameterError>("the plan is for a {}, not an SVM", model_name(params));
  return kernel;
}

std::size_t background_count(const PartitionPlan& plan) {
  const SvmParams* params = landmark_params(plan);
  return params == nullptr ? 1 : static_cast<std::size_t>(params->background_rows);
}

/// Prepared rows that stand for the rest. Once it is a basis, `rows` are the landmarks, and the
/// background's rows are means.
struct Sample {
  svm::CellSpread cells;
  std::vector<svm::Candidate> candidates;
  Matrix rows;  ///< Of the candidates.
  model::RowPool background;
  std::uint64_t digest = 0;
};

std::string to_bytes(const Sample& sample) {
  model::ByteWriter out;
  write_records<svm::CellSpread>(out, {&sample.cells, 1});
  write_records<svm::Candidate>(out, sample.candidates);
  model::write_matrix(out, sample.rows);
  model::write_matrix(out, sample.background.rows);
  out.array<double>(sample.background.weights);
  out.number(sample.digest);
  return std::move(out).finish();
}

Sample read_sample(std::string_view bytes) {
  model::ByteReader in(bytes, message_name);
  // A braced list is evaluated in order.
  return {read_records<svm::CellSpread>(in).at(0),
          read_records<svm::Candidate>(in),
          model::read_matrix(in),
          {model::read_matrix(in), in.array<double>()},
          in.number<std::uint64_t>()};
}

template <class Value>
Matrix stack_as(std::span<const Matrix> parts) {
  data::SparseRows<Value> all;
  for (const Matrix& part : parts) {
    for (std::size_t row = 0; row < part.rows(); ++row) {
      part.for_each_stored(row, [&](std::size_t column, Value value) { all.add(column, value); });
      all.end_row();
    }
  }
  return std::move(all).finish(parts.front().columns(),
                               std::ranges::any_of(parts, &Matrix::is_sparse));
}

Matrix stack(std::span<const Matrix> parts) {
  return std::ranges::any_of(parts, &Matrix::is_double) ? stack_as<double>(parts)
                                                        : stack_as<float>(parts);
}

/// The sizes of the partitions before `end`, added up.
PartitionSize size_before(const PartitionPlan& plan, std::size_t end) {
  PartitionSize sum;
  for (const PartitionSize& size : std::span(plan.parts().sizes).first(end)) {
    sum.rows += size.rows;
    sum.weight += size.weight;
  }
  return sum;
}

void require_unchanged(const PartitionPlan& plan, const Examples& partition, std::size_t index) {
  const auto& sizes = plan.parts().sizes;
  if (index >= sizes.size() || sizes[index].rows != partition.features.rows())
    fail("the partition has changed since it was first read; keep the data as it is during a fit");
  model::check_sizes(partition.features,
                     std::max(partition.values.size(), partition.classes.codes.size()),
                     partition.weights);
}

Matrix prepare(const PartitionPlan& plan, const data::InputRows& input, const Context& context) {
  const bool has_missing = data::check_cells(input, plan.parts().impute, context);
  return data::prepare_rows(input, plan.parts().model.preparation, has_missing, 0, input.rows(),
                            context);
}

}  // namespace

std::string sample_partition(const PartitionPlan& plan, const Examples& partition,
                             std::size_t index, const Context& context) {
  require_unchanged(plan, partition, index);
  const Model::Parts& model = plan.parts().model;
  const SvmParams* params = landmark_params(plan);
  const std::span<const double> weights = partition.weights;
  const PartitionSize before = size_before(plan, index);
  const PartitionSize all = size_before(plan, plan.parts().sizes.size());
  const double weight = plan.parts().sizes[index].weight;
  const data::InputRows input(partition.features, model.schema, context.quiet());
  Sample sample;
  with_threads(context, [&] {
    const Matrix rows = prepare(plan, input, context);
    sample.rows = sample.background.rows = rows.take({});
    if (weight == 0) return;
    const Scaling scale =
        params != nullptr ? params->scale : std::get<LinearParams>(model.params).scale;
    if (scale == Scaling::none && before.weight == 0)
      data::warn_of_uneven_scales(input, weights, context);
    sample.background =
        model::pool_rows(rows, weights, background_count(plan), weight / all.weight);
    sample.digest = model::table_digest(input, context);
    if (params == nullptr) return;
    sample.cells = svm::cell_spread(*params, rows, weights);
    sample.candidates = svm::draw_candidates(rows.rows(), weights, before.rows, *params);
    std::vector<std::size_t> drawn;
    drawn.reserve(sample.candidates.size());
    for (const svm::Candidate& candidate : sample.candidates)
      drawn.push_back(candidate.row - before.rows);
    sample.rows = rows.take(drawn);
  });
  return to_bytes(sample);
}

std::string merge_samples(const PartitionPlan& plan, std::span<const std::string> samples) {
  if (samples.empty()) fail("there are no samples to merge; give that of each partition");
  Sample all;
  std::vector<Matrix> rows;
  std::vector<Matrix> backgrounds;
  for (const std::string& bytes : samples) {
    const Sample own = read_sample(bytes);
    all.cells.add(own.cells);
    all.candidates.insert(all.candidates.end(), own.candidates.begin(), own.candidates.end());
    all.digest += own.digest;
    rows.push_back(own.rows);
    backgrounds.push_back(own.background.rows);
    std::ranges::copy(own.background.weights, std::back_inserter(all.background.weights));
  }
  std::vector<std::size_t> kept = first_rows(all.candidates.size());
  std::ranges::sort(kept, {}, [&](std::size_t place) { return all.candidates[place]; });
  if (const SvmParams* params = landmark_params(plan))
    kept.resize(std::min(kept.size(), svm::most_candidates(*params)));
  all.candidates = gather(all.candidates, kept);
  all.rows = stack(rows).take(kept);
  all.background.rows = stack(backgrounds);
  return to_bytes(all);
}

std::string choose_basis(const PartitionPlan& plan, std::string_view sample,
                         const Context& context) {
  Sample basis = read_sample(sample);
  basis.candidates = {};
  if (const SvmParams* params = landmark_params(plan))
    basis.rows = svm::choose_landmarks(basis.rows, *params, context);
  if (const std::size_t count = background_count(plan); count > 0)
    basis.background = {model::background_means(basis.background, count, plan.parts().model.schema),
                        {}};
  return to_bytes(basis);
}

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
    if (const SvmParams* params = landmark_params(plan)) {
      const Sample chosen = read_sample(basis);
      source = std::make_unique<svm::LandmarkRows>(
          svm::choose_kernel(*params, chosen.rows.columns(), chosen.cells), chosen.rows,
          std::move(rows), cache_share * params->cache_size * 0x1p20);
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
  if (const SvmParams* params = landmark_params(plan)) {
    const KernelFunction kernel =
        svm::choose_kernel(*params, state.basis.rows.columns(), state.basis.cells);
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
