#pragma once

// The whole public interface. Start from `read_table`, `train` and `Model`.

#include "hingewood/context.hpp"
#include "hingewood/equation.hpp"
#include "hingewood/error.hpp"
#include "hingewood/information.hpp"
#include "hingewood/kernel_svm.hpp"
#include "hingewood/linear_svm.hpp"
#include "hingewood/matrix.hpp"
#include "hingewood/metrics.hpp"
#include "hingewood/model.hpp"
#include "hingewood/output_file.hpp"
#include "hingewood/params.hpp"
#include "hingewood/printable.hpp"
#include "hingewood/reading.hpp"
#include "hingewood/schema.hpp"
#include "hingewood/split.hpp"
#include "hingewood/streaming.hpp"
#include "hingewood/table.hpp"
#include "hingewood/tree.hpp"
#include "hingewood/tree_model.hpp"
#include "hingewood/version.hpp"
