#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/input_rows.hpp"

/// Hashes of a few training rows, by which a report notices that it is scoring them.
namespace hingewood {

constexpr std::size_t most_prints = 128;

/// Of up to `most_prints` evenly spaced rows that have weight. `weights` is empty or has one for
/// each row.
std::vector<std::uint64_t> sample_prints(const InputRows& input, std::span<const double> weights);

/// How many of the `prints` are those of a row.
std::size_t count_prints(std::span<const std::uint64_t> prints, const InputRows& input,
                         const Context& context);

}  // namespace hingewood
