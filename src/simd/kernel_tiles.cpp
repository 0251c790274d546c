#include "simd/kernel_tiles.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernel_tiles.cpp"
#include <hwy/foreach_target.h>

#include "simd/links-inl.hpp"
#include "simd/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {
namespace {

using Picks = std::span<const std::size_t>;

template <class Real>
constexpr std::size_t tile_width = panel_vectors * lanes<Real>;

/// Small enough to stay in the first-level cache beside a panel.
template <class Real>
struct Tile {
  alignas(64) Real cells[term_chunk * tile_width<Real>];
};

template <class Real, class Link>
HWY_NOINLINE void store_linked(const Link link, const Real* tile, std::size_t count,
                               std::size_t strips, Real* out, std::size_t stride) {
  constexpr Tag<Real> tag;
  for (std::size_t row = 0; row < count; ++row, tile += tile_width<Real>, out += stride) {
    for (std::size_t lane = 0; lane < strips * strip_vectors * lanes<Real>;
         lane += strip_vectors * lanes<Real>) {
      const auto left = link(hn::Load(tag, tile + lane));
      const auto right = link(hn::Load(tag, tile + lane + lanes<Real>));
      hn::StoreU(left, tag, out + lane);
      hn::StoreU(right, tag, out + lane + lanes<Real>);
    }
  }
}

/// Computes the kernel values of up to `term_chunk` picks. `out` may be the tile itself.
template <class Real>
void fill(const Rows<Real>& rows, Picks picks, const Panel<Real>& panel, Tile<Real>& tile,
          Real* out, std::size_t stride) {
  products(rows, picks, panel, tile.cells);
  const std::size_t count = picks.size();
  if (rows.link == Kernel::rbf) {
    store_linked(PowerOfTwoLink(), tile.cells, count, panel.strips, out, stride);
  } else if (rows.link == Kernel::sigmoid) {
    store_linked(SigmoidLink<Real>(), tile.cells, count, panel.strips, out, stride);
  } else {
    store_linked(PolynomialLink<Real>{rows.degree}, tile.cells, count, panel.strips, out, stride);
  }
}

Picks chunk_at(Picks picks, std::size_t first) {
  return picks.subspan(first, std::min(term_chunk, picks.size() - first));
}

template <class Real>
void block(const Rows<Real>& rows, Picks picks, const Panel<Real>& panel, Real* out,
           std::size_t stride) {
  Tile<Real> tile;
  for (std::size_t first = 0; first < picks.size(); first += term_chunk) {
    fill(rows, chunk_at(picks, first), panel, tile, out + (first * stride), stride);
  }
}

struct IdentityLink {
  template <class Value>
  HWY_INLINE Value operator()(Value argument) const {
    return argument;
  }
};

template <class Real, class Link>
HWY_NOINLINE void sum_linked(const Link link, const Real* tile, std::size_t count,
                             std::size_t strips, const Real* weights, double scale, double* sums) {
  constexpr Tag<Real> tag;
  for (std::size_t row = 0; row < count; ++row, tile += tile_width<Real>) {
    auto left = hn::Zero(tag);
    auto right = hn::Zero(tag);
    for (std::size_t lane = 0; lane < strips * strip_vectors * lanes<Real>;
         lane += strip_vectors * lanes<Real>) {
      const std::size_t next = lane + lanes<Real>;
      left = hn::MulAdd(link(hn::Load(tag, tile + lane)), hn::Load(tag, weights + lane), left);
      right = hn::MulAdd(link(hn::Load(tag, tile + next)), hn::Load(tag, weights + next), right);
    }
    sums[row] += scale * lane_sum<Real>(hn::Add(left, right));
  }
}

/// A sparse product waits for loads and the link for arithmetic, so fused they overlap.
template <class Real>
struct SumPowers {
  const Real* weights;
  double scale;
  double* sums;

  template <std::size_t Vectors>
  HWY_INLINE void operator()(std::size_t place, const Vector<Real> (&products)[Vectors]) const {
    constexpr Tag<Real> tag;
    Vector<Real> halves[2] = {hn::Zero(tag), hn::Zero(tag)};
    HINGEWOOD_UNROLL
    for (std::size_t part = 0; part < Vectors; ++part) {
      halves[part % 2] =
          hn::MulAdd(PowerOfTwoLink()(products[part]),
                     hn::Load(tag, weights + (part * lanes<Real>)), halves[part % 2]);
    }
    sums[place] += scale * lane_sum<Real>(hn::Add(halves[0], halves[1]));
  }
};

template <class Real>
void row_sums(const Rows<Real>& rows, Picks picks, const Panel<Real>& panel, const Real* weights,
              double scale, double* sums) {
  if (rows.link == Kernel::rbf && rows.format == RowFormat::sparse) {
    sparse_products(rows, picks, panel, SumPowers<Real>{weights, scale, sums});
    return;
  }
  Tile<Real> tile;
  for (std::size_t first = 0; first < picks.size(); first += term_chunk) {
    const Picks chunk = chunk_at(picks, first);
    if (rows.link == Kernel::rbf) {
      products(rows, chunk, panel, tile.cells);
      sum_linked(PowerOfTwoLink(), tile.cells, chunk.size(), panel.strips, weights, scale,
                 sums + first);
    } else {
      fill(rows, chunk, panel, tile, tile.cells, tile_width<Real>);
      sum_linked(IdentityLink(), tile.cells, chunk.size(), panel.strips, weights, scale,
                 sums + first);
    }
  }
}

template <std::size_t Vectors, class Real>
HWY_INLINE void add_terms(const Real* tile, std::span<const Entry<Real>> terms, double* sums) {
  constexpr Tag<Real> tag;
  Vector<Real> parts[Vectors];
  HINGEWOOD_UNROLL
  for (auto& part : parts) part = hn::Zero(tag);
  for (const auto& [row, weight] : terms) {
    const Real* values = tile + (row * tile_width<Real>);
    HINGEWOOD_UNROLL
    for (std::size_t part = 0; part < Vectors; ++part) {
      parts[part] = hn::MulAdd(hn::Set(tag, weight), hn::Load(tag, values + (part * lanes<Real>)),
                               parts[part]);
    }
  }
  HINGEWOOD_UNROLL
  for (std::size_t part = 0; part < Vectors; ++part) {
    add_as_doubles<Real>(parts[part], 1, sums + (part * lanes<Real>));
  }
}

template <class Real>
void panel_sums(const Rows<Real>& rows, const Terms<Real>& terms, const Panel<Real>& panel,
                double* sums) {
  Tile<Real> tile{};
  std::array<std::size_t, term_chunk> picks{};
  const TermRun* run = terms.runs;
  const Entry<Real>* term = terms.terms;
  for (std::size_t first = 0; first < terms.rows; first += term_chunk) {
    std::iota(picks.begin(), picks.end(), first);
    fill(rows, Picks(picks).first(std::min(term_chunk, terms.rows - first)), panel, tile,
         tile.cells, tile_width<Real>);
    for (const TermRun* end = run + terms.chunk_runs[first / term_chunk]; run != end; ++run) {
      double* sum = sums + (run->sum * tile_width<Real>);
      if (panel.strips == 1) {
        add_terms<strip_vectors, Real>(tile.cells, {term, run->terms}, sum);
      } else {
        add_terms<panel_vectors, Real>(tile.cells, {term, run->terms}, sum);
      }
      term += run->terms;
    }
  }
}

template <class Real>
void stored_sums(std::span<const Real* const> rows, const Real* weights, double scale,
                 std::size_t begin, std::size_t end, double* sums) {
  constexpr Tag<Real> tag;
  for (std::size_t lane = begin; lane < end; lane += strip_vectors * lanes<Real>) {
    auto left = hn::Zero(tag);
    auto right = hn::Zero(tag);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto weight = hn::Set(tag, weights[row]);
      left = hn::MulAdd(weight, hn::LoadU(tag, rows[row] + lane), left);
      right = hn::MulAdd(weight, hn::LoadU(tag, rows[row] + lane + lanes<Real>), right);
    }
    add_as_doubles<Real>(left, scale, sums + lane);
    add_as_doubles<Real>(right, scale, sums + lane + lanes<Real>);
  }
}

template <class Real>
constexpr TileKernels<Real> kernels = {lanes<Real>, block<Real>, row_sums<Real>, panel_sums<Real>,
                                       stored_sums<Real>};

static_assert(row_alignment % (strip_vectors * lanes<float>) == 0);

const TileKernels<float>* single_kernels() { return &kernels<float>; }
const TileKernels<double>* double_kernels() { return &kernels<double>; }

}  // namespace
}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hingewood::simd {

HWY_EXPORT(single_kernels);
HWY_EXPORT(double_kernels);

template <>
const TileKernels<float>& tile_kernels() {
  return *HWY_DYNAMIC_DISPATCH(single_kernels)();
}

template <>
const TileKernels<double>& tile_kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_kernels)();
}

}  // namespace hingewood::simd
#endif
