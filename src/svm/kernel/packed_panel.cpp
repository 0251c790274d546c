#include "svm/kernel/packed_panel.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/transpose.hpp"

namespace hingewood::svm {
namespace {

template <class Value>
void pack_strips(const Value* cells, std::size_t depth, RowList picks, std::size_t strip_width,
                 Buffer<Value>& packed) {
  packed.reset(round_up(picks.size(), strip_width) * depth);
  for (std::size_t first = 0; first < picks.size(); first += strip_width) {
    const RowList own = picks.subspan(first, std::min(strip_width, picks.size() - first));
    Value* strip = packed.data() + (first * depth);
    if (own.size() < strip_width) std::fill_n(strip, strip_width * depth, 0);
    transpose(
        own.size(), depth, [=](std::size_t lane) { return cells + (own[lane] * depth); },
        lines_at(strip, strip_width));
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
    pack_strips(source.steps, source.depth, picks, kernels.strip_width(), steps_);
    fill_lanes(source.norms, picks, kernels.panel_width(), norms_);
  } else {
    fill_lanes(source.offsets, picks, kernels.panel_width(), offsets_);
    if (source.format == simd::RowFormat::sparse) {
      const std::size_t half = kernels.panel_width() / 2;
      scatter(rows, picks, picks.size() <= half ? half : 2 * half);
    } else {
      pack_strips(source.values, source.depth, picks, kernels.strip_width(), values_);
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
  std::uint32_t last = 0;
  for (const std::size_t row : picks) {
    for (const auto& entry : source.entries_of(row)) {
      std::uint32_t& slot = slots_[entry.column];
      last += slot == 0 ? 1 : 0;
      slot = slot == 0 ? last : slot;
    }
  }
  values_.assign((last + std::size_t{1}) * width, 0);
  for (std::size_t lane = 0; lane < picks.size(); ++lane) {
    for (const auto& entry : source.entries_of(picks[lane]))
      values_[(slots_[entry.column] * width) + lane] = entry.value;
  }
}

template class PackedPanel<float>;
template class PackedPanel<double>;

}  // namespace hingewood::svm
