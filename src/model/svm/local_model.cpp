#include "model/svm/local_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "model/svm/background.hpp"
#include "model/svm/kernel_model.hpp"
#include "svm/local/local_fit.hpp"

namespace hingewood::model {
namespace {

constexpr std::string_view tag = "CELL";

bool rises_below(std::span<const std::size_t> numbers, std::size_t end) {
  return std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end() &&
         (numbers.empty() || numbers.back() < end);
}

}  // namespace

LocalModel::LocalModel(svm::LocalSvm svm, Task task, const SvmParams& params, Background background)
    : SvmModel({.task = task,
                .classes = svm.class_count,
                .scheme = Multiclass::one_vs_one,
                .break_ties = params.break_ties,
                .calibration = svm.calibration,
                .background = std::move(background)}),
      params_(params),
      svm_(std::move(svm)),
      predictor_(svm_),
      reports_(svm_.function_count()) {
  for (const svm::CellMachine& cell : svm_.cells) {
    auto own = cell.svm.reports.begin();
    for (const auto [function, sign] : cell.targets(svm_.class_count))
      reports_[function] = combine(std::array{reports_[function], *own++});
    operations_per_row_ += cell.svm.support_vectors.stored_count() + cell.svm.coefficients.size();
  }
  // A row is within the reach of one cell or two.
  operations_per_row_ = (2 * operations_per_row_ / svm_.cells.size()) + svm_.tree.nodes.size();
}

Matrix LocalModel::weights() const {
  std::vector<double> sizes;
  for (const svm::CellMachine& cell : svm_.cells) {
    if (cell.svm.intercepts.empty()) continue;
    const Matrix own = linear_weights(cell.svm);
    sizes.resize(own.columns());
    for (std::size_t row = 0; row < own.rows(); ++row) {
      own.for_each_stored(row, [&](std::size_t column, double weight) {
        sizes[column] = std::hypot(sizes[column], weight);
      });
    }
  }
  const std::size_t width = sizes.size();
  return Matrix::dense(std::move(sizes), 1, width);
}

Summary LocalModel::summarise(const Model& model) const {
  Summary summary = {.title = "Kernel SVM", .C = params_.C, .fit = combine(reports_)};
  if (model.task() == Task::regress) summary.epsilon = params_.epsilon;
  ExpansionSummary& expansion = summary.expansion.emplace(ExpansionSummary{
      .kernel = svm_.kernel,
      .by_class = std::vector<std::size_t>(std::max<std::size_t>(svm_.class_count, 1)),
      .cells = svm_.cells.size()});
  for (const svm::CellMachine& cell : svm_.cells) {
    expansion.vectors += cell.svm.support.size();
    for (std::size_t own = 0; own < cell.svm.support_counts.size(); ++own)
      expansion.by_class[cell.classes.empty() ? 0 : cell.classes[own]] +=
          cell.svm.support_counts[own];
  }
  for (const FitReport& report : svm::cell_reports(svm_.cells))
    expansion.worst_gap = std::max(expansion.worst_gap, report.duality_gap());
  summary.has_influential_rows = true;
  return summary;
}

void write_cell_tree(ByteWriter& out, const svm::CellTree& tree) {
  out.number(tree.nodes.size());
  for (const auto& [reach, right, plane] : tree.nodes) {
    out.number(reach);
    out.number(right);
    if (right == 0) continue;
    out.array<std::size_t>(plane.columns);
    out.array<double>(plane.normal);
    out.number(plane.offset);
  }
}

svm::CellTree read_cell_tree(ByteReader& in, std::size_t width) {
  constexpr std::string_view fault = "the tree of cells is malformed";
  svm::CellTree tree = {std::vector<svm::CellTree::Node>(in.count(2 * sizeof(double)))};
  std::vector<std::size_t> awaited = {0};  // The nodes that are linked to and not yet read.
  for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
    auto& [reach, right, plane] = tree.nodes[index];
    reach = in.number<double>();
    right = in.number<std::size_t>();
    in.require(reach > 0 && std::isfinite(reach) && !awaited.empty() && awaited.back() == index,
               fault);
    awaited.pop_back();
    if (right == 0) continue;
    awaited.insert(awaited.end(), {right, index + 1});
    plane = {in.array<std::size_t>(), in.finite_array(), in.number<double>()};
    in.require(rises_below(plane.columns, width) && plane.normal.size() == plane.columns.size() &&
                   std::isfinite(plane.offset),
               fault);
  }
  in.require(awaited.empty(), fault);
  return tree;
}

void write_cell(ByteWriter& out, const svm::CellMachine& cell) {
  out.array<std::size_t>(cell.classes);
  if (cell.classes.size() != 1) write_kernel_svm(out, cell.svm);
}

svm::CellMachine read_cell(ByteReader& in, const SvmParams& params, const ModelShape& shape) {
  svm::CellMachine cell = {in.array<std::size_t>()};
  in.require(rises_below(cell.classes, shape.classes) &&
                 cell.classes.empty() == (shape.task == Task::regress),
             "a cell's classes are out of range");
  ModelShape own = shape;
  own.classes = cell.classes.size();
  if (own.classes != 1) cell.svm = read_kernel_svm(in, params, own);
  return cell;
}

void LocalModel::write(ByteWriter& out) const {
  out.section(tag, [&] {
    out.number(svm_.kernel.gamma);
    write_cell_tree(out, svm_.tree);
    for (const svm::CellMachine& cell : svm_.cells) write_cell(out, cell);
    write_calibration(out, svm_.calibration);
  });
  write_background(out, background().saved);
}

bool is_at_local_svm(const ByteReader& in) { return in.is_at(tag); }

svm::LocalSvm read_local_svm(ByteReader& in, const SvmParams& params, const ModelShape& shape) {
  in.require(params.cell_size && !params.n_landmarks && params.kernel != Kernel::precomputed &&
                 shape.task != Task::outliers && shape.training_rows > 0 &&
                 shape.classes <= most_kernel_classes,
             "the cells disagree with the parameters");
  svm::LocalSvm svm;
  in.section(tag, [&](ByteReader& part) {
    svm = {{params.kernel, part.number<double>(), params.degree, params.coef0},
           shape.classes,
           read_cell_tree(part, shape.prepared_width)};
    part.require(std::isfinite(svm.kernel.gamma), "the kernel is out of range");
    while (svm.cells.size() < svm.tree.cell_count())
      svm.cells.push_back(read_cell(part, params, shape));
    svm.calibration = read_calibration(part, shape, svm.function_count());
  });
  return svm;
}

}  // namespace hingewood::model
