#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "simd/kernel_tiles.hpp"
#include "svm/kernel/kernel_source.hpp"

namespace hingewood::svm {

/// Cheaper values are computed again faster than memory can store and return them.
inline constexpr double cost_worth_caching = 64;

/// The most recently used rows of the kernel matrix of the active set.
///
/// Rows and columns are places in that set; `active` gives each place's row in the kernel.
/// No result depends on what the cache happens to hold, so its size changes only the time.
template <class Real>
class KernelCache {
 public:
  /// It takes `bytes`, or the room for `chunk` rows if that is more.
  KernelCache(const KernelSource<Real>& kernel, std::size_t largest_size, std::size_t bytes);

  /// As `KernelSource::block` of `places` with themselves.
  void block(RowList active, RowList places, Real* out, std::size_t stride);

  /// `sums[j] += sum over i of weights[i] K(places[i], j)` for every active place j and padding.
  void add_sums(RowList active, RowList places, std::span<const double> weights, double* sums);

  /// Brings in every row, if there is room. By symmetry that costs as much as half of them.
  void fetch_all(RowList active);

  /// Follows a change of the active set: `kept` lists the old places, in order, that begin the new
  /// set. The rest of `active` is new.
  void follow(RowList kept, RowList active);

 private:
  /// The rows that one float sum covers.
  static constexpr std::size_t chunk = 16;
  static constexpr std::size_t absent = static_cast<std::size_t>(-1);

  struct Slot {
    std::size_t place;
    std::uint64_t last_use;
  };

  [[nodiscard]] Real* row(std::size_t slot) { return values_.data() + (slot * stride_); }
  [[nodiscard]] std::size_t capacity() const { return values_.size() / stride_; }

  /// Brings in the rows of up to `capacity()` places.
  void fetch(RowList active, RowList places);

  const KernelSource<Real>* kernel_;
  const simd::TileKernels<Real>* kernels_;
  Buffer<Real> values_;
  std::size_t stride_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> slot_of_;
  std::uint64_t clock_ = 0;
};

}  // namespace hingewood::svm
