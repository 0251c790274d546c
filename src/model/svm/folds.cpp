#include "model/svm/folds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "data/rows_per_block.hpp"

namespace hingewood::model {
namespace {

std::uint64_t mix(std::uint64_t bits) { return Random(bits).next(); }

std::uint64_t cell_hash(std::size_t column, double value) {
  return mix(mix(column) ^ (std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value)));
}

/// Counts a column as often as its weight says, wherever it stands. The value's last digits are
/// dropped, because they depend on how the kernel was multiplied out.
std::uint64_t kernel_cell_hash(double weight, double value) {
  const auto repeats = static_cast<std::uint64_t>(std::ceil(std::min(weight, 1e12) * 1024));
  return repeats * mix((std::bit_cast<std::uint64_t>(value) + (1U << 30)) >> 31);
}

std::vector<std::uint64_t> row_hashes(const data::InputRows& input, const data::Targets& targets,
                                      bool rows_are_kernel) {
  std::vector<std::uint64_t> hashes(input.rows());
  input.visit([&](const auto& view) {
    parallel_blocks(
        view.rows, data::rows_per_block(view.columns), [&](std::size_t begin, std::size_t end) {
          for (std::size_t row = begin; row < end; ++row) {
            view.for_each_stored(row, [&](std::size_t column, double value) {
              if (value == 0) return;
              hashes[row] += rows_are_kernel ? kernel_cell_hash(targets.weight(column), value)
                                             : cell_hash(column, value);
            });
          }
        });
  });
  return hashes;
}

}  // namespace

Folds assign_folds(const data::InputRows& input, const data::Targets& targets, std::uint64_t seed,
                   bool rows_are_kernel) {
  const std::vector<std::uint64_t> hashes = row_hashes(input, targets, rows_are_kernel);
  std::vector<std::vector<std::pair<std::uint64_t, std::size_t>>> members(targets.labels.size());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (targets.weight(row) == 0) continue;
    members[static_cast<std::size_t>(targets.classes[row])].emplace_back(
        mix(hashes[row] ^ mix(seed)), row);
  }

  Folds folds;
  for (auto& rows : members) {
    std::ranges::sort(rows);
    std::size_t distinct = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      if (index == 0 || rows[index].first != rows[index - 1].first) ++distinct;
      if (rows.front().first == rows.back().first) continue;
      // Each class starts at the same fold, so that small classes stay in proportion.
      folds.held_out[(distinct - 1) % Folds::count].push_back(rows[index].second);
    }
    folds.distinct_rows.push_back(distinct);
  }
  return folds;
}

}  // namespace hingewood::model
