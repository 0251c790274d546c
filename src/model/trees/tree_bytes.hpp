#pragma once

#include <cstddef>

#include "hingewood/tree.hpp"
#include "model/file/bytes.hpp"

namespace hingewood::model {

/// Writes the tree compactly and without loss; docs/model-file.md has the layout.
void write_tree(ByteWriter& out, const Tree& tree);

/// Throws unless the bytes are a whole tree over `columns` columns and `classes` classes, which are
/// zero for regression. Whether its categories exist is for the caller to check.
Tree read_tree(ByteReader& in, std::size_t columns, std::span<const std::size_t> classes);

}  // namespace hingewood::model
