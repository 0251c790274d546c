#pragma once

#include <cstdint>

#include "model/file/bytes.hpp"

/// Lossless codes in which common numbers take few bytes; docs/model-file.md has the layout.
namespace hingewood::model {

void write_whole(ByteWriter& out, std::uint64_t value);

/// Throws if the number exceeds `most`.
std::uint64_t read_whole(ByteReader& in, std::uint64_t most);

/// Short for zero, short decimals and what was once a float; else eight bytes, or nine if it is
/// below 1e-192.
void write_real(ByteWriter& out, double value);

/// Any bits may come back, those of NaN too.
double read_real(ByteReader& in);

/// One byte if `value` is within 63 doubles of an `estimate` that the reader also has.
void write_near(ByteWriter& out, double value, double estimate);
double read_near(ByteReader& in, double estimate);

}  // namespace hingewood::model
