#pragma once

#include <string_view>

#include "data/marginals.hpp"
#include "data/prepare/preparation.hpp"
#include "hingewood/matrix.hpp"
#include "hingewood/params.hpp"
#include "hingewood/schema.hpp"
#include "hingewood/tuning.hpp"
#include "model/file/bytes.hpp"

/// The parts of a model file that every kind of model uses.
namespace hingewood::model {

void write_notation(ByteWriter& out, const Notation& notation);
Notation read_notation(ByteReader& in);

void write_schema(ByteWriter& out, const Schema& schema);
Schema read_schema(ByteReader& in);

/// Those of the schema's columns of text, if it has any. Both take whole sections.
void write_idf(ByteWriter& out, const Schema& schema);
void read_idf(ByteReader& in, Schema& schema);

/// Both take whole sections.
void write_preparation(ByteWriter& out, const data::Preparation& steps);
data::Preparation read_preparation(ByteReader& in, std::size_t width);

void write_marginals(ByteWriter& out, const data::Marginals& marginals);
data::Marginals read_marginals(ByteReader& in, const Schema& schema);

void write_value(ByteWriter& out, const ParamValue& value);
ParamValue read_value(ByteReader& in);

/// Stores parameters by name, so a file from before a parameter existed loads with its default.
void write_params(ByteWriter& out, const Params& params);

Params read_params(ByteReader& in, std::string_view file);

/// Keeps the matrix's value type and its sparsity.
void write_matrix(ByteWriter& out, const Matrix& matrix);

/// The result owns its cells, and all are finite.
Matrix read_matrix(ByteReader& in);

void write_tuning(ByteWriter& out, const Tuning& tuning);

/// `params` and `task` are those of the model that the record belongs to.
Tuning read_tuning(ByteReader& in, const Params& params, Task task);

}  // namespace hingewood::model
