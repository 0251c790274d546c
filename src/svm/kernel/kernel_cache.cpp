#include "svm/kernel/kernel_cache.hpp"

#include <algorithm>
#include <cstring>

#include "core/parallel.hpp"
#include "svm/kernel/scaled_weights.hpp"

namespace hingewood::svm {

template <class Real>
KernelCache<Real>::KernelCache(const KernelSource<Real>& kernel, std::size_t largest_size,
                               std::size_t bytes)
    : kernel_(&kernel),
      kernels_(&simd::tile_kernels<Real>()),
      stride_(round_up(largest_size, simd::row_alignment)),
      slot_of_(largest_size, absent) {
  values_.reset(std::clamp(bytes / sizeof(Real), chunk * stride_, stride_ * stride_));
}

template <class Real>
void KernelCache<Real>::fetch(RowList active, RowList places) {
  ++clock_;
  std::vector<std::size_t> missing;
  for (const std::size_t place : places) {
    if (slot_of_[place] == absent) {
      missing.push_back(place);
    } else {
      slots_[slot_of_[place]].last_use = clock_;
    }
  }
  const std::size_t filled = slots_.size();
  slots_.resize(std::min(capacity(), filled + missing.size()), {absent, 0});
  std::vector<std::size_t> oldest = first_rows(slots_.size());
  if (slots_.size() - filled == missing.size()) {
    oldest.erase(oldest.begin(), oldest.begin() + static_cast<std::ptrdiff_t>(filled));
  } else {
    std::ranges::nth_element(oldest, oldest.begin() + std::ssize(missing) - 1, {},
                             [&](std::size_t slot) { return slots_[slot].last_use; });
  }

  std::vector<std::size_t> rows;
  std::vector<Real*> out;
  for (const std::size_t place : missing) {
    const std::size_t slot = oldest[rows.size()];
    if (slots_[slot].place != absent) slot_of_[slots_[slot].place] = absent;
    slots_[slot] = {place, clock_};
    slot_of_[place] = slot;
    std::fill(row(slot) + active.size(), row(slot) + stride_, Real{0});
    rows.push_back(active[place]);
    out.push_back(row(slot));
  }
  kernel_->long_rows(rows, active, out);
}

template <class Real>
void KernelCache<Real>::add_sums(RowList active, RowList places, std::span<const double> weights,
                                 double* sums) {
  const ScaledWeights<Real> scaled(weights, weights.size());
  const std::size_t piece = capacity() / chunk * chunk;
  for (std::size_t first = 0; first < places.size(); first += piece) {
    const RowList part = places.subspan(first, std::min(piece, places.size() - first));
    fetch(active, part);
    std::vector<const Real*> rows(part.size());
    std::ranges::transform(part, rows.begin(),
                           [&](std::size_t place) { return row(slot_of_[place]); });
    parallel_blocks(stride_, 2048, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = 0; index < rows.size(); index += chunk) {
        kernels_->stored_sums(std::span(rows).subspan(index, std::min(chunk, rows.size() - index)),
                              scaled.values.data() + first + index, scaled.scale, begin, end, sums);
      }
    });
  }
}

template <class Real>
void KernelCache<Real>::fetch_all(RowList active) {
  if (capacity() < active.size() || slots_.size() == active.size()) return;
  slots_.clear();
  symmetric_block(*kernel_, active, values_.data(), stride_);
  for (std::size_t place = 0; place < active.size(); ++place) {
    std::fill(row(place) + active.size(), row(place) + stride_, Real{0});
    slots_.push_back({place, clock_});
    slot_of_[place] = place;
  }
}

template <class Real>
void KernelCache<Real>::block(RowList active, RowList places, Real* out, std::size_t stride) {
  if (places.size() == active.size() && slots_.empty()) fetch_all(active);
  std::vector<std::size_t> held;
  std::vector<std::size_t> missing;
  for (std::size_t index = 0; index < places.size(); ++index) {
    (slot_of_[places[index]] == absent ? missing : held).push_back(index);
  }
  const auto missing_rows = gather(active, gather(places, missing));
  const std::size_t fresh_stride = round_up(missing.size(), simd::row_alignment);
  Buffer<Real> fresh(missing.size() * fresh_stride);
  symmetric_block(*kernel_, missing_rows, fresh.data(), fresh_stride);

  parallel_blocks(held.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (const std::size_t index : std::span(held).subspan(begin, end - begin)) {
      const Real* values = row(slot_of_[places[index]]);
      Real* line = out + (index * stride);
      for (std::size_t other = 0; other < places.size(); ++other)
        line[other] = values[places[other]];
    }
  });
  // The kernel is symmetric, so the held rows also give their columns.
  parallel_blocks(missing.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t member = begin; member < end; ++member) {
      Real* line = out + (missing[member] * stride);
      for (const std::size_t other : held) line[other] = out[(other * stride) + missing[member]];
      for (std::size_t other = 0; other < missing.size(); ++other) {
        line[missing[other]] = fresh[(member * fresh_stride) + other];
      }
    }
  });
}

template <class Real>
void KernelCache<Real>::follow(RowList kept, RowList active) {
  const std::size_t old_stride = stride_;
  const std::size_t new_stride =
      round_up(std::max<std::size_t>(active.size(), 1), simd::row_alignment);
  const RowList added = active.subspan(kept.size());
  // Extending every row by much would cost more than computing again the few that are needed.
  const std::size_t room = added.size() > kept.size() / 2 ? 0 : values_.size() / new_stride;

  std::vector<std::size_t> new_place(slot_of_.size(), absent);
  for (std::size_t place = 0; place < kept.size(); ++place) new_place[kept[place]] = place;
  slot_of_.assign(active.size(), absent);
  // Close up the rows at the shorter stride, then spread them from the back to the longer one.
  stride_ = std::min(old_stride, new_stride);
  const auto old_row = [&](std::size_t slot) { return values_.data() + (slot * old_stride); };
  parallel_blocks(slots_.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot) {
      if (new_place[slots_[slot].place] == absent) continue;
      Real* values = old_row(slot);
      for (std::size_t column = 0; column < kept.size(); ++column)
        values[column] = values[kept[column]];
    }
  });
  std::size_t count = 0;
  for (std::size_t slot = 0; slot < slots_.size() && count < room; ++slot) {
    const std::size_t place = new_place[slots_[slot].place];
    if (place == absent) continue;
    std::memmove(row(count), old_row(slot), kept.size() * sizeof(Real));
    slots_[count] = {place, slots_[slot].last_use};
    slot_of_[place] = count++;
  }
  slots_.resize(count);
  const std::size_t closed_stride = std::exchange(stride_, new_stride);
  std::vector<std::size_t> rows(count);
  std::vector<Real*> out(count);
  for (std::size_t slot = count; slot-- > 0;) {
    std::memmove(row(slot), values_.data() + (slot * closed_stride), kept.size() * sizeof(Real));
    std::fill(row(slot) + active.size(), row(slot) + stride_, Real{0});
    rows[slot] = active[slots_[slot].place];
    out[slot] = row(slot) + kept.size();
  }
  kernel_->long_rows(rows, added, out);
}

template class KernelCache<float>;
template class KernelCache<double>;

}  // namespace hingewood::svm
