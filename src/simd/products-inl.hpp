// Dot products of rows with a panel. Compiled once for each instruction set.
#if defined(HINGEWOOD_SIMD_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HINGEWOOD_SIMD_PRODUCTS_INL
#undef HINGEWOOD_SIMD_PRODUCTS_INL
#else
#define HINGEWOOD_SIMD_PRODUCTS_INL
#endif

#include <hwy/cache_control.h>

#include <algorithm>

#include "simd/kernel_tiles.hpp"
#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {

/// With a strip, six rows fill twelve of AVX2's sixteen registers.
inline constexpr std::size_t dense_rows = 6;
/// Integer products need a spare register, having no fused addition.
inline constexpr std::size_t lattice_rows = 4;

template <bool Distances, class Real>
HWY_INLINE Vector<Real> add_term(Vector<Real> left, Vector<Real> right, Vector<Real> sum) {
  if constexpr (Distances) {
    const auto difference = hn::Sub(left, right);
    return hn::MulAdd(hn::Mul(difference, hn::Set(Tag<Real>(), -0.5)), difference, sum);
  } else {
    return hn::MulAdd(left, right, sum);
  }
}

/// Wider rows are summed in bands of so many columns, which stay in the second-level cache while
/// every row meets every strip. Short sums also lose fewer digits.
inline constexpr std::size_t band_columns = 1024;

/// The columns of one band, from `begin` on. The first band fills the tile, and later ones add to
/// it. It writes whole groups of `dense_rows`; the last pick stands in for those that are missing.
template <bool Distances, bool IsFirst, class Real>
HWY_NOINLINE void band_products(const Rows<Real>& rows, std::span<const std::size_t> picks,
                                const Panel<Real>& panel, std::size_t begin,
                                Real* HWY_RESTRICT tile) {
  constexpr Tag<Real> tag;
  constexpr std::size_t width = lanes<Real>;
  const std::size_t depth = rows.depth;
  const std::size_t count = std::min(band_columns, depth - begin);
  const bool has_next = begin + (2 * band_columns) <= depth;
  for (std::size_t strip = 0; strip < panel.strips; ++strip) {
    const std::size_t lane = strip * strip_vectors * width;
    for (std::size_t first = 0; first < picks.size(); first += dense_rows) {
      const Real* cells[dense_rows];
      Vector<Real> sums[dense_rows][strip_vectors];
      HINGEWOOD_UNROLL
      for (std::size_t row = 0; row < dense_rows; ++row) {
        const std::size_t pick = picks[std::min(first + row, picks.size() - 1)];
        cells[row] = rows.values + (pick * depth) + begin;
        const auto offset = hn::Set(tag, rows.offsets[pick]);
        sums[row][0] = hn::Add(offset, hn::Load(tag, panel.offsets + lane));
        sums[row][1] = hn::Add(offset, hn::Load(tag, panel.offsets + lane + width));
        if constexpr (Distances || !IsFirst) sums[row][0] = sums[row][1] = hn::Zero(tag);
      }
      const Real* packed = panel.values + (lane * depth) + (begin * strip_vectors * width);
      // Each group of rows asks for its part of the strip's next band.
      const Real* coming =
          packed +
          (has_next ? (band_columns + (first * band_columns / term_chunk)) * strip_vectors * width
                    : 0);
      _Pragma("GCC unroll 2") for (std::size_t column = 0; column < count;
                                   ++column, packed += strip_vectors * width) {
        if constexpr (!IsFirst) {
          __builtin_prefetch(coming, 0, 2);
          coming += strip_vectors * width * dense_rows / term_chunk;
        }
        const auto left = hn::Load(tag, packed);
        const auto right = hn::Load(tag, packed + width);
        HINGEWOOD_UNROLL
        for (std::size_t row = 0; row < dense_rows; ++row) {
          const auto cell = hn::Set(tag, cells[row][column]);
          sums[row][0] = add_term<Distances, Real>(cell, left, sums[row][0]);
          sums[row][1] = add_term<Distances, Real>(cell, right, sums[row][1]);
        }
      }
      HINGEWOOD_UNROLL
      for (std::size_t cell = 0; cell < dense_rows * strip_vectors; ++cell) {
        const std::size_t row = cell / strip_vectors;
        const std::size_t part = cell % strip_vectors;
        Real* out = tile + ((((first + row) * panel_vectors) + part) * width) + lane;
        hn::Store(IsFirst ? sums[row][part] : hn::Add(sums[row][part], hn::Load(tag, out)), tag,
                  out);
      }
    }
  }
}

template <bool Distances, class Real>
void dense_products(const Rows<Real>& rows, std::span<const std::size_t> picks,
                    const Panel<Real>& panel, Real* tile) {
  band_products<Distances, true>(rows, picks, panel, 0, tile);
  for (std::size_t begin = band_columns; begin < rows.depth; begin += band_columns)
    band_products<Distances, false>(rows, picks, panel, begin, tile);
}

/// Adds the dot product of each lane's two pairs of steps.
HWY_INLINE Vector<StepPair> add_pair_products(Vector<StepPair> left, Vector<StepPair> right,
                                              Vector<StepPair> sum) {
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  // On x86 this keeps the lanes in order and leaves its second sum alone.
  constexpr Tag<StepPair> tag;
  constexpr hn::Repartition<std::int16_t, Tag<StepPair>> halves;
  auto unused = hn::Zero(tag);
  return hn::ReorderWidenMulAccumulate(tag, hn::BitCast(halves, left), hn::BitCast(halves, right),
                                       sum, unused);
#else
  const auto low = hn::Mul(hn::ShiftRight<16>(hn::ShiftLeft<16>(left)),
                           hn::ShiftRight<16>(hn::ShiftLeft<16>(right)));
  const auto high = hn::Mul(hn::ShiftRight<16>(left), hn::ShiftRight<16>(right));
  return hn::Add(sum, hn::Add(low, high));
#endif
}

/// Writes whole groups of `lattice_rows`.
HWY_NOINLINE inline void lattice_products(const Rows<float>& rows,
                                          std::span<const std::size_t> picks,
                                          const Panel<float>& panel, float* HWY_RESTRICT tile) {
  constexpr Tag<StepPair> tag;
  constexpr Tag<float> real;
  constexpr std::size_t width = lanes<float>;
  const std::size_t depth = rows.depth;
  for (std::size_t strip = 0; strip < panel.strips; ++strip) {
    const std::size_t lane = strip * strip_vectors * width;
    for (std::size_t first = 0; first < picks.size(); first += lattice_rows) {
      const StepPair* cells[lattice_rows];
      std::int32_t norms[lattice_rows];
      Vector<StepPair> sums[lattice_rows][strip_vectors];
      HINGEWOOD_UNROLL
      for (std::size_t row = 0; row < lattice_rows; ++row) {
        const std::size_t pick = picks[std::min(first + row, picks.size() - 1)];
        cells[row] = rows.steps + (pick * depth);
        norms[row] = rows.norms[pick];
        sums[row][0] = sums[row][1] = hn::Zero(tag);
      }
      const StepPair* packed = panel.steps + (lane * depth);
      _Pragma("GCC unroll 4") for (std::size_t column = 0; column < depth;
                                   ++column, packed += strip_vectors * width) {
        const auto left = hn::Load(tag, packed);
        const auto right = hn::Load(tag, packed + width);
        HINGEWOOD_UNROLL
        for (std::size_t row = 0; row < lattice_rows; ++row) {
          const auto cell = hn::Set(tag, cells[row][column]);
          sums[row][0] = add_pair_products(cell, left, sums[row][0]);
          sums[row][1] = add_pair_products(cell, right, sums[row][1]);
        }
      }
      HINGEWOOD_UNROLL
      for (std::size_t cell = 0; cell < lattice_rows * strip_vectors; ++cell) {
        const std::size_t row = cell / strip_vectors;
        const std::size_t place = lane + ((cell % strip_vectors) * width);
        const auto product = sums[row][cell % strip_vectors];
        const auto both_norms =
            hn::Add(hn::Set(tag, norms[row]), hn::Load(tag, panel.norms + place));
        const auto whole = hn::ConvertTo(real, hn::Sub(hn::Add(product, product), both_norms));
        hn::Store(hn::MulAdd(whole, hn::Set(real, rows.scale), hn::Set(real, rows.shift)), real,
                  tile + ((first + row) * panel_vectors * width) + place);
      }
    }
  }
}

/// Hands the products of each pick, still in registers, to `take(its place in picks, products)`.
template <std::size_t Vectors, class Real, class Take>
HWY_NOINLINE void for_each_sparse_product(const Rows<Real> rows, std::span<const std::size_t> picks,
                                          const Panel<Real> panel, const Take take) {
  constexpr Tag<Real> tag;
  constexpr std::size_t width = lanes<Real>;
  constexpr std::size_t ahead = 4;
  for (std::size_t place = 0; place < picks.size(); ++place) {
    if (place + ahead < picks.size()) {
      const Entry<Real>* coming = rows.entries + rows.starts[picks[place + ahead]];
      hwy::Prefetch(coming);
      hwy::Prefetch(coming + 8);
    }
    const std::size_t pick = picks[place];
    Vector<Real> sums[Vectors];
    const auto offset = hn::Set(tag, rows.offsets[pick]);
    HINGEWOOD_UNROLL
    for (std::size_t part = 0; part < Vectors; ++part) {
      sums[part] = hn::Add(offset, hn::Load(tag, panel.offsets + (part * width)));
    }
    for (const Entry<Real>& entry : rows.entries_of(pick)) {
      const Real* packed = panel.values + (panel.slots[entry.column] * Vectors * width);
      const auto cell = hn::Set(tag, entry.value);
      HINGEWOOD_UNROLL
      for (std::size_t part = 0; part < Vectors; ++part) {
        sums[part] = hn::MulAdd(cell, hn::Load(tag, packed + (part * width)), sums[part]);
      }
    }
    take(place, sums);
  }
}

/// Calls `for_each_sparse_product` with as few vectors as cover the panel.
template <class Real, class Take>
void sparse_products(const Rows<Real>& rows, std::span<const std::size_t> picks,
                     const Panel<Real>& panel, const Take& take) {
  if (panel.strips * strip_vectors <= panel_vectors / 2) {
    for_each_sparse_product<panel_vectors / 2>(rows, picks, panel, take);
  } else {
    for_each_sparse_product<panel_vectors>(rows, picks, panel, take);
  }
}

template <class Real>
struct StoreProducts {
  Real* tile;

  template <std::size_t Vectors>
  HWY_INLINE void operator()(std::size_t place, const Vector<Real> (&products)[Vectors]) const {
    HINGEWOOD_UNROLL
    for (std::size_t part = 0; part < Vectors; ++part) {
      hn::Store(products[part], Tag<Real>(),
                tile + (((place * panel_vectors) + part) * lanes<Real>));
    }
  }
};

/// Fills one row of `tile` for each of up to `term_chunk` picks with the link's arguments.
template <class Real>
void products(const Rows<Real>& rows, std::span<const std::size_t> picks, const Panel<Real>& panel,
              Real* tile) {
  static_assert(term_chunk % dense_rows == 0 && term_chunk % lattice_rows == 0);
  if (rows.format == RowFormat::dense) {
    dense_products<false>(rows, picks, panel, tile);
  } else if (rows.format == RowFormat::distances) {
    if constexpr (std::is_same_v<Real, double>) dense_products<true>(rows, picks, panel, tile);
  } else if (rows.format == RowFormat::lattice) {
    if constexpr (std::is_same_v<Real, float>) lattice_products(rows, picks, panel, tile);
  } else {
    sparse_products(rows, picks, panel, StoreProducts<Real>{tile});
  }
}

}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
