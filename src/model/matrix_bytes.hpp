#pragma once

#include "hingewood/matrix.hpp"
#include "model/bytes.hpp"

namespace hingewood {

/// Keeps the matrix's value type and its sparsity.
void write_matrix(ByteWriter& out, const Matrix& matrix);

/// The result owns its cells, and all are finite.
Matrix read_matrix(ByteReader& in);

}  // namespace hingewood
