#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "hingewood/svm_params.hpp"

/// Kernel values between many rows, which are read in place, and a panel of a few packed rows.
///
///   K(x, z) = link(offset(x) + offset(z) + x . z)
///
/// The rows are scaled so that the link is t, t^degree, 2^t or tanh(t). A value's bits depend only
/// on its two rows: not on their order, their position or their neighbours.
namespace hingewood::simd {

enum class RowFormat : std::uint8_t {
  dense,
  sparse,
  /// Small whole multiples of one step, such as pixels. Their products are exact, and twice as
  /// fast as those of floats. The link's argument is `scale (2 x . z - norm(x) - norm(z)) + shift`.
  lattice,
  /// Stored as dense. The link's argument is `-|x - z|^2 / 2`: more work, but nothing cancels.
  distances,
};

template <class Real>
struct Entry {
  std::uint32_t column;
  Real value;
};

/// Two neighbouring cells of a lattice row, as 16-bit integers.
using StepPair = std::int32_t;

template <class Real>
struct Rows {
  RowFormat format = RowFormat::dense;
  std::size_t depth = 0;  ///< Values or step pairs in a row.
  const Real* values = nullptr;
  const StepPair* steps = nullptr;
  const Entry<Real>* entries = nullptr;
  const std::size_t* starts = nullptr;
  const Real* offsets = nullptr;
  const std::int32_t* norms = nullptr;

  Kernel link = Kernel::rbf;
  int degree = 0;
  Real scale = 1;
  Real shift = 0;

  [[nodiscard]] std::span<const Entry<Real>> entries_of(std::size_t row) const {
    return {entries + starts[row], entries + starts[row + 1]};
  }
};

inline constexpr std::size_t strip_vectors = 2;
inline constexpr std::size_t panel_vectors = 8;

/// Up to `panel_vectors` vectors of rows, transposed, and padded with zeros to whole strips.
template <class Real>
struct Panel {
  std::size_t strips = 0;
  /// Dense: [strip][column][lane of the strip]. Sparse: [slot][lane of the panel], or only of
  /// its first half if the strips fill no more.
  const Real* values = nullptr;
  const StepPair* steps = nullptr;  ///< Laid out as dense values.
  /// Sparse: each column's slot. Columns that no row has share slot 0, which is zeros.
  const std::uint32_t* slots = nullptr;
  const Real* offsets = nullptr;
  const std::int32_t* norms = nullptr;
};

/// Weighted sums over rows, for `panel_sums`. Rows come in chunks of `term_chunk`; a chunk has
/// one run of terms for each sum that it adds to.
inline constexpr std::size_t term_chunk = 24;

struct TermRun {
  std::size_t sum;
  std::size_t terms;
};

template <class Real>
struct Terms {
  std::size_t rows = 0;
  const std::size_t* chunk_runs = nullptr;  ///< The number of runs in each chunk.
  const TermRun* runs = nullptr;
  const Entry<Real>* terms = nullptr;  ///< A row within its chunk, and its weight.
};

template <class Real>
struct TileKernels {
  using Picks = std::span<const std::size_t>;

  std::size_t lanes;

  /// `out[i * stride + j] = K(picks[i], panel j)`, padding included.
  void (*block)(const Rows<Real>&, Picks picks, const Panel<Real>&, Real* out, std::size_t stride);

  /// `sums[i] += scale * sum over j of weights[j] K(picks[i], panel j)`.
  void (*row_sums)(const Rows<Real>&, Picks picks, const Panel<Real>&, const Real* weights,
                   double scale, double* sums);

  /// `sums[run.sum * panel_width() + j] += term.value K(term's row, panel j)` for every term.
  void (*panel_sums)(const Rows<Real>&, const Terms<Real>&, const Panel<Real>&, double* sums);

  /// `sums[j] += scale * sum over i of weights[i] rows[i][j]` for j in [begin, end), where both
  /// ends are multiples of `row_alignment`.
  void (*stored_sums)(std::span<const Real* const> rows, const Real* weights, double scale,
                      std::size_t begin, std::size_t end, double* sums);

  [[nodiscard]] std::size_t strip_width() const { return strip_vectors * lanes; }
  [[nodiscard]] std::size_t panel_width() const { return panel_vectors * lanes; }
};

/// Rows of kernel values are padded to a multiple of this, which is a whole strip on every target.
inline constexpr std::size_t row_alignment = 32;

/// The kernels for the best instruction set of this CPU.
template <class Real>
const TileKernels<Real>& tile_kernels();

}  // namespace hingewood::simd
