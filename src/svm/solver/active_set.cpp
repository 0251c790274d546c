#include "svm/solver/active_set.hpp"

#include "core/parallel.hpp"
#include "simd/kernel_tiles.hpp"

namespace hingewood::svm {
namespace {

template <class Value>
void keep(std::vector<Value>& values, RowList kept) {
  for (std::size_t place = 0; place < kept.size(); ++place) values[place] = values[kept[place]];
  values.resize(kept.size());
}

}  // namespace

ActiveSet::ActiveSet(const DualProblem& problem, DualPoint& point)
    : problem_(&problem), point_(&point) {
  append(first_rows(problem.size()));
}

void ActiveSet::append(RowList indices) {
  const std::size_t first = size();
  indices_.insert(indices_.end(), indices.begin(), indices.end());
  rows_.resize(size());
  gradient_.resize(round_up(size(), simd::row_alignment));
  for (std::size_t each = 0; each < group_count(); ++each) {
    rise_[each].resize(size(), -infinity);
    fall_[each].resize(size(), infinity);
  }
  for (std::size_t place = first; place < size(); ++place) {
    rows_[place] = problem_->rows[indices_[place]];
    gradient_[place] = point_->gradient[indices_[place]];
    set_value(place, variable(place).value);
  }
}

void ActiveSet::set_value(std::size_t place, double value) {
  Variable& changed = point_->variables[indices_[place]];
  changed.value = value;
  rise_[group(place)][place] = changed.rise_offset(epsilon(), infinity);
  fall_[group(place)][place] = changed.fall_offset(epsilon(), infinity);
}

Slopes ActiveSet::slopes() const {
  Slopes slopes = {.top = {-infinity, -infinity}, .bottom = {infinity, infinity}};
  for (std::size_t each = 0; each < group_count(); ++each) {
    slopes.top[each] = simd::highest_score(rise_scores(each));
    slopes.bottom[each] = -simd::highest_score(fall_scores(each));
  }
  return slopes;
}

std::vector<std::size_t> ActiveSet::places_to_keep(const Slopes& limits) const {
  std::vector<std::size_t> places(size());
  std::size_t count = 0;
  for (std::size_t place = 0; place < size(); ++place) {
    const std::size_t own = group(place);
    const double rise = gradient_[place] + rise_[own][place];
    const double fall = gradient_[place] + fall_[own][place];
    places[count] = place;
    count += static_cast<std::size_t>(rise >= limits.bottom[own]) |
             static_cast<std::size_t>(fall <= limits.top[own]) |
             static_cast<std::size_t>(rise == fall);
  }
  places.resize(count);
  return places;
}

void ActiveSet::shrink_to(RowList kept) {
  if (kept.size() == size()) return;
  Batch& batch = batches_.emplace_back();
  for (std::size_t place = 0, next = 0; place < size(); ++place) {
    const std::size_t index = indices_[place];
    if (next < kept.size() && kept[next] == place) {
      ++next;
      batch.active.push_back(index);
      batch.active_values.push_back(point_->variables[index].value);
    } else {
      batch.shrunk.push_back(index);
      point_->gradient[index] = gradient_[place];
    }
  }
  keep(indices_, kept);
  keep(rows_, kept);
  keep(gradient_, kept);
  gradient_.resize(round_up(size(), simd::row_alignment));
  for (std::size_t each = 0; each < group_count(); ++each) {
    keep(rise_[each], kept);
    keep(fall_[each], kept);
  }
}

void ActiveSet::store_gradient() {
  for (std::size_t place = 0; place < size(); ++place) {
    point_->gradient[indices_[place]] = gradient_[place];
  }
}

template <class Real>
void ActiveSet::unshrink(const KernelSource<Real>& kernel) {
  store_gradient();
  std::vector<std::size_t> restored;
  for (const Batch& batch : batches_) {
    std::vector<std::size_t> moved_rows;
    std::vector<double> changes;
    for (std::size_t member = 0; member < batch.active.size(); ++member) {
      const std::size_t index = batch.active[member];
      const double change = batch.active_values[member] - point_->variables[index].value;
      if (change == 0) continue;
      moved_rows.push_back(problem_->rows[index]);
      changes.push_back(change);
    }
    const auto rows = gather(problem_->rows, batch.shrunk);
    std::vector<double> sums(rows.size());
    kernel.add_sums(rows, moved_rows, changes, sums.data());
    for (std::size_t member = 0; member < rows.size(); ++member) {
      point_->gradient[batch.shrunk[member]] += sums[member];
    }
    restored.insert(restored.end(), batch.shrunk.begin(), batch.shrunk.end());
  }
  batches_.clear();
  std::ranges::sort(restored);  // Rows in storage order stream best.
  append(restored);
}

template void ActiveSet::unshrink(const KernelSource<float>&);
template void ActiveSet::unshrink(const KernelSource<double>&);

}  // namespace hingewood::svm
