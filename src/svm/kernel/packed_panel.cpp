#include "svm/kernel/packed_panel.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace hingewood::svm {
namespace {

template <class Value>
void transpose(const Value* cells, std::size_t depth, RowList picks, std::size_t strip_width,
               Buffer<Value>& packed) {
  packed.reset(round_up(picks.size(), strip_width) * depth);
  if (picks.size() % strip_width != 0) {
    std::fill_n(packed.data() + packed.size() - (strip_width * depth), strip_width * depth, 0);
  }
  // A few columns at a time, so that the lines being written stay in the cache.
  constexpr std::size_t band = 128;
  for (std::size_t begin = 0; begin < depth; begin += band) {
    const std::size_t end = std::min(begin + band, depth);
    for (std::size_t index = 0; index < picks.size(); ++index) {
      const Value* row = cells + (picks[index] * depth);
      const std::size_t lane = index & (strip_width - 1);
      Value* out = packed.data() + ((index - lane) * depth) + lane;
      for (std::size_t column = begin; column < end; ++column) {
        out[column * strip_width] = row[column];
      }
    }
  }
}

template <class Value>
void fill_lanes(const Value* values, RowList picks, std::size_t width, Buffer<Value>& gathered) {
  gathered.assign(width, 0);
  for (std::size_t lane = 0; lane < picks.size(); ++lane) gathered[lane] = values[picks[lane]];
}

}  // namespace

template <class Real>
void PackedPanel<Real>::pack(const CodedRows<Real>& rows, RowList picks,
                             const simd::TileKernels<Real>& kernels) {
  const simd::Rows<Real>& source = rows.view();
  if (source.format == simd::RowFormat::lattice) {
    transpose(source.steps, source.depth, picks, kernels.strip_width(), steps_);
    fill_lanes(source.norms, picks, kernels.panel_width(), norms_);
  } else {
    fill_lanes(source.offsets, picks, kernels.panel_width(), offsets_);
    if (source.format == simd::RowFormat::sparse) {
      const std::size_t half = kernels.panel_width() / 2;
      scatter(rows, picks, picks.size() <= half ? half : 2 * half);
    } else {
      transpose(source.values, source.depth, picks, kernels.strip_width(), values_);
    }
  }
  view_ = {.strips = block_count(picks.size(), kernels.strip_width()),
           .values = values_.data(),
           .steps = steps_.data(),
           .slots = slots_.data(),
           .offsets = offsets_.data(),
           .norms = norms_.data()};
}

template <class Real>
void PackedPanel<Real>::scatter(const CodedRows<Real>& rows, RowList picks, std::size_t width) {
  const simd::Rows<Real>& source = rows.view();
  slots_.assign(rows.width(), 0);
  std::size_t used = width;
  for (const std::size_t row : picks) {
    for (const auto& entry : source.entries_of(row)) {
      std::size_t& slot = slots_[entry.column];
      if (slot == 0) slot = std::exchange(used, used + width);
    }
  }
  values_.assign(used, 0);
  for (std::size_t lane = 0; lane < picks.size(); ++lane) {
    for (const auto& entry : source.entries_of(picks[lane]))
      values_[slots_[entry.column] + lane] = entry.value;
  }
}

template class PackedPanel<float>;
template class PackedPanel<double>;

}  // namespace hingewood::svm
