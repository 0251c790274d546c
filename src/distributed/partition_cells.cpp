// Local SVMs on partitions: the rows go to the group that has their cell, and it is fitted there.

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/schema.hpp"
#include "data/sparse_rows.hpp"
#include "distributed/partition_sample.hpp"
#include "model/file/sections.hpp"
#include "svm/local/local_fit.hpp"

namespace hingewood {
namespace {

using namespace distributed;

/// The cells of one of so many groups. They are neighbours, so few rows go to two groups.
std::span<svm::CellRows> group_of(std::span<svm::CellRows> cells, std::size_t group,
                                  std::size_t groups) {
  if (group >= groups) fail("there is no group {} among {}", group, groups);
  const std::size_t begin = cells.size() * group / groups;
  return cells.subspan(begin, (cells.size() * (group + 1) / groups) - begin);
}

}  // namespace

std::vector<std::string> route_partition(const PartitionPlan& plan, const Examples& partition,
                                         std::size_t index, std::string_view basis,
                                         std::size_t groups, const Context& context) {
  require_unchanged(plan, partition, index);
  const std::vector<std::int32_t> codes = plan.parts().codes_of(partition.classes);
  std::vector<double> weights = fitting_weights(plan, partition);
  weights.resize(partition.features.rows(), 1);
  Matrix rows;
  std::vector<svm::CellRows> cells;
  with_threads(context, [&] {
    rows = prepare(plan, {partition.features, plan.parts().model.schema, context.quiet()}, context);
    cells = read_sample(basis).tree.route(rows, weights, context);
  });
  const std::size_t first_row = size_before(plan, index).rows;
  std::vector<std::string> pieces;
  for (std::size_t group = 0; group < groups; ++group) {
    std::vector<std::size_t> members;
    for (const svm::CellRows& cell : group_of(cells, group, groups))
      std::ranges::copy(cell.rows, std::back_inserter(members));
    std::ranges::sort(members);
    members.erase(std::ranges::unique(members).begin(), members.end());
    model::ByteWriter out;
    model::write_matrix(out, rows.take(members));
    out.array<std::int32_t>(gather_if_any(codes, members));
    out.array<double>(gather(weights, members));
    out.array<double>(gather_if_any(partition.values, members));
    for (std::size_t& row : members) row += first_row;
    out.array<std::size_t>(members);
    pieces.push_back(std::move(out).finish());
  }
  return pieces;
}

std::string fit_group(const PartitionPlan& plan, std::string_view basis,
                      std::span<const std::string> pieces, std::size_t group, std::size_t groups,
                      double time_limit, const Context& context) {
  if (pieces.empty()) fail("there are no pieces to fit; give that of each partition");
  std::vector<Matrix> parts;
  std::vector<std::int32_t> codes;
  std::vector<double> weights;
  std::vector<double> values;
  std::vector<std::size_t> numbers;
  for (const std::string& piece : pieces) {
    model::ByteReader in(piece, message_name);
    parts.push_back(model::read_matrix(in));
    std::ranges::copy(in.array<std::int32_t>(), std::back_inserter(codes));
    std::ranges::copy(in.array<double>(), std::back_inserter(weights));
    std::ranges::copy(in.array<double>(), std::back_inserter(values));
    std::ranges::copy(in.array<std::size_t>(), std::back_inserter(numbers));
  }
  const Matrix rows = data::stack(std::exchange(parts, {}));
  const Sample chosen = read_sample(basis);
  SvmParams params = std::get<SvmParams>(plan.parts().model.params);
  params.time_limit = time_limit;
  model::ByteWriter out;
  with_threads(context, [&] {
    std::vector<svm::CellRows> cells = chosen.tree.route(rows, {}, context);
    for (svm::CellMachine& cell : svm::fit_cells(
             rows, {plan.parts().model.labels, codes, weights, values},
             group_of(cells, group, groups), chosen.kernel(params), params, {}, context)) {
      cell.svm.support = gather(numbers, cell.svm.support);
      model::write_cell(out, cell);
    }
  });
  return std::move(out).finish();
}

Model join_groups(const PartitionPlan& plan, std::string_view basis,
                  std::span<const std::string> groups, const Context& context) {
  const Model::Parts& model = plan.parts().model;
  const auto& params = std::get<SvmParams>(model.params);
  Sample chosen = read_sample(basis);
  const model::ModelShape shape = {model.task, size_before(plan, plan.parts().sizes.size()).rows,
                                   data::encoded_width(model.schema), model.labels.size()};
  svm::LocalSvm svm = {chosen.kernel(params), shape.classes, std::move(chosen.tree)};
  std::string all;
  for (const std::string& group : groups) all += group;
  model::ByteReader in(all, message_name);
  while (svm.cells.size() < svm.tree.cell_count())
    svm.cells.push_back(model::read_cell(in, params, shape));
  in.require_end();
  svm::warn_of_unfinished_cells(svm.cells, context);
  return plan.parts().assemble(
      model::make_fitted<model::LocalModel>(std::move(svm), model.task, params,
                                            model::Background{chosen.background.rows}),
      chosen.digest);
}

}  // namespace hingewood
