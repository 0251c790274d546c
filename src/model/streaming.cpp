#include "model/streaming.hpp"

#include <algorithm>
#include <unordered_set>

#include "data/near_names.hpp"
#include "io/input_file.hpp"

namespace hingewood::model {
namespace {

/// About how many bytes the reader will meet, or 0 for a pipe.
double expected_bytes(const std::filesystem::path& path, const Context& context) {
  std::error_code unknown;
  if (path == "-" || !std::filesystem::is_regular_file(path, unknown)) return 0;
  return io::InputFile(path, context).expected_size();
}

ReadOptions options_for(const Model& model, ReadOptions options, const std::string& target,
                        const std::string& weight) {
  options.trained = model.read_options().trained;
  const std::string& own = model.schema().target;
  std::erase(options.numeric, own);
  std::erase(options.categorical, own);
  if (!target.empty())
    (model.task() == Task::regress ? options.numeric : options.categorical).push_back(target);
  if (!weight.empty()) options.numeric.push_back(weight);
  return options;
}

/// The reader may have given a column the spelling that it had in training.
void require_columns(const Table& table, std::span<const std::string> names,
                     const std::string& excused) {
  const auto matches = data::match_names(names, table.names());
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!matches[index] && names[index] != excused) static_cast<void>(table.position(names[index]));
  }
}

}  // namespace

void for_each_batch(const Model& model, const DataFile& file, const std::string& target,
                    const std::string& weight,
                    FunctionRef<void(const Table&, const Context&)> visit, const Context& context) {
  std::unordered_set<std::string> told;
  Context reading = context.without_progress();
  reading.on_warning = [&](std::string_view message, WarningKind kind) {
    if (told.emplace(message).second) context.warn(message, kind);
  };
  TableReader reader(file.path, options_for(model, file.options, target, weight), reading,
                     file.batch_bytes);

  const double bytes = context.on_progress ? expected_bytes(file.path, reading) : 0;
  const double batches = std::max(1.0, bytes / static_cast<double>(file.batch_bytes));
  double done = 0;
  Context working = reading;
  if (bytes > 0) {
    working.on_progress = [&](double fraction) {
      context.on_progress(std::min(1.0, (done + fraction) / batches));
    };
  }
  // Each batch is freed before the next is read.
  for (; const auto table = reader.next(); ++done) {
    if (done == 0) require_columns(*table, file.options.numeric, model.schema().target);
    visit(*table, working);
  }
}

}  // namespace hingewood::model

namespace hingewood {

void predict_file(const Model& model, const DataFile& file, const Extras& extras,
                  const PredictionSink& sink, const Context& context) {
  data::InputMismatches mismatches;
  const auto predict = [&](const Table& rows, const Context& working) {
    std::span<const std::string> kept;
    if (rows.width() > model.schema().width) kept = file.options.verbatim;
    sink(rows, model::predict_batch(model, rows, kept, extras, mismatches, working));
  };
  model::for_each_batch(model, file, "", "", predict, context);
  mismatches.warn(context);
}

}  // namespace hingewood
