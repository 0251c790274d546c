#include "distributed/partition_sample.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/prepare/uneven_scales.hpp"
#include "data/sparse_rows.hpp"
#include "model/file/sections.hpp"
#include "model/train/table_digest.hpp"
#include "model/train/training_checks.hpp"
#include "svm/local/cell_choice.hpp"
#include "svm/local/local_fit.hpp"

namespace hingewood::distributed {

const SvmParams* kernel_params(const PartitionPlan& plan) {
  const Params& params = plan.parts().model.params;
  const auto* kernel = std::get_if<SvmParams>(&params);
  if (kernel == nullptr && !std::holds_alternative<LinearParams>(params))
    fail<ParameterError>("the plan is for a {}, not an SVM", model_name(params));
  return kernel;
}

Sample read_sample(std::string_view bytes) {
  model::ByteReader in(bytes, message_name);
  // A braced list is evaluated in order.
  Sample sample = {read_records<svm::CellSpread>(in).at(0),
                   read_records<svm::Candidate>(in),
                   model::read_matrix(in),
                   {model::read_matrix(in), in.array<double>()},
                   in.number<std::uint64_t>()};
  sample.tree = model::read_cell_tree(in, sample.rows.columns());
  return sample;
}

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

std::vector<double> fitting_weights(const PartitionPlan& plan, const Examples& partition) {
  const std::vector<std::int32_t> codes = plan.parts().codes_of(partition.classes);
  return svm::fitting_weights({.classes = codes, .weights = partition.weights},
                              plan.parts().model.class_weights);
}

}  // namespace hingewood::distributed

namespace hingewood {
namespace {

using namespace distributed;

std::size_t background_count(const PartitionPlan& plan) {
  const SvmParams* params = kernel_params(plan);
  return params == nullptr ? 1 : static_cast<std::size_t>(params->background_rows);
}

std::string to_bytes(const Sample& sample) {
  model::ByteWriter out;
  write_records<svm::CellSpread>(out, {&sample.spread, 1});
  write_records<svm::Candidate>(out, sample.candidates);
  model::write_matrix(out, sample.rows);
  model::write_matrix(out, sample.background.rows);
  out.array<double>(sample.background.weights);
  out.number(sample.digest);
  model::write_cell_tree(out, sample.tree);
  return std::move(out).finish();
}

}  // namespace

std::string sample_partition(const PartitionPlan& plan, const Examples& partition,
                             std::size_t index, const Context& context) {
  require_unchanged(plan, partition, index);
  const Model::Parts& model = plan.parts().model;
  const SvmParams* params = kernel_params(plan);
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
    sample.spread = svm::cell_spread(*params, rows, weights);
    if (params->cell_size) {
      sample.rows = rows.take(svm::draw_cell_sample(rows.rows(), fitting_weights(plan, partition),
                                                    before.rows, *params));
      return;
    }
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
    all.spread.add(own.spread);
    all.candidates.insert(all.candidates.end(), own.candidates.begin(), own.candidates.end());
    all.digest += own.digest;
    rows.push_back(own.rows);
    backgrounds.push_back(own.background.rows);
    std::ranges::copy(own.background.weights, std::back_inserter(all.background.weights));
  }
  all.rows = data::stack(rows);
  if (const SvmParams* params = kernel_params(plan); params != nullptr && params->n_landmarks) {
    std::vector<std::size_t> kept = first_rows(all.candidates.size());
    std::ranges::sort(kept, {}, [&](std::size_t place) { return all.candidates[place]; });
    kept.resize(std::min(kept.size(), svm::most_candidates(*params)));
    all.candidates = gather(all.candidates, kept);
    all.rows = all.rows.take(kept);
  }
  all.background.rows = data::stack(backgrounds);
  return to_bytes(all);
}

std::string choose_basis(const PartitionPlan& plan, std::string_view sample,
                         const Context& context) {
  Sample basis = read_sample(sample);
  basis.candidates = {};
  if (const SvmParams* params = kernel_params(plan); params != nullptr && params->cell_size) {
    with_threads(context, [&] { basis.tree = svm::choose_cells(basis.rows, *params, context); });
    basis.rows = basis.rows.take({});
  } else if (params != nullptr) {
    basis.rows = svm::choose_landmarks(basis.rows, *params, context);
  }
  if (const std::size_t count = background_count(plan); count > 0)
    basis.background = {model::background_means(basis.background, count, plan.parts().model.schema),
                        {}};
  return to_bytes(basis);
}

}  // namespace hingewood
