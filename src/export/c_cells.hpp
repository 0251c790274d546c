#pragma once

#include "export/c_writer.hpp"
#include "hingewood/schema.hpp"

namespace hingewood {

/// The header's functions that turn text into the cells of a row. The schema has named columns.
void write_cell_reader(const Schema& schema, CWriter& out);

}  // namespace hingewood
