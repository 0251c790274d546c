#pragma once

#include <cstdint>
#include <vector>

#include "data/target_spread.hpp"
#include "hingewood/detail/partitions.hpp"
#include "model/parts.hpp"

namespace hingewood::distributed {

/// The size of a partition.
struct PartitionSize {
  std::size_t rows = 0;
  std::size_t weighted_rows = 0;
  double weight = 0;
};

/// What a `ByteReader` calls the bytes of another step.
constexpr std::string_view message_name = "a worker's message";

/// Structs of 8-byte numbers, as memory holds them.
template <class Record>
void write_records(model::ByteWriter& out, std::span<const Record> records) {
  static_assert(std::is_trivially_copyable_v<Record>);
  out.text({reinterpret_cast<const char*>(records.data()), records.size_bytes()});
}

template <class Record>
std::vector<Record> read_records(model::ByteReader& in) {
  const std::string_view bytes = in.raw(in.count(1));
  in.require(bytes.size() % sizeof(Record) == 0, "a list is cut short");
  std::vector<Record> records(bytes.size() / sizeof(Record));
  bytes.copy(reinterpret_cast<char*>(records.data()), bytes.size());
  return records;
}

}  // namespace hingewood::distributed

namespace hingewood {

struct PartitionPlan::Parts {
  Model::Parts model;  ///< Without what is fitted, and its digest.
  std::vector<distributed::PartitionSize> sizes;
  std::vector<double> class_totals;  ///< The weight of each class's rows.
  data::TargetBounds bounds;
  bool is_sparse = false;
  bool impute = false;

  /// Each row's class as the model numbers it.
  [[nodiscard]] std::vector<std::int32_t> codes_of(const Classes& own) const;

  [[nodiscard]] Model assemble(model::FittedPtr fitted, std::optional<std::uint64_t> digest,
                               std::shared_ptr<const data::Marginals> marginals = nullptr) const;
};

}  // namespace hingewood
