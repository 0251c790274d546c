#include "hingewood/detail/cross_fit.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "core/deadline.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "data/input_rows.hpp"
#include "data/schema.hpp"
#include "metrics/scores.hpp"
#include "model/learner.hpp"
#include "model/svm/shared_kernel.hpp"
#include "model/train/train.hpp"
#include "model/traits.hpp"

namespace hingewood {
namespace {

/// Candidates that are fitted one after another, each starting from the one before.
using Path = std::vector<std::size_t>;

std::optional<double> place_on_path(const Params& params) {
  return model::traits_of(params, Task::automatic).path_position;
}

std::vector<Path> paths_of(std::span<const Params> candidates) {
  std::vector<Path> paths;
  std::map<std::string, std::size_t> by_key;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const bool joins = place_on_path(candidates[index]).has_value();
    std::string key = joins ? std::string(model_name(candidates[index])) : std::to_string(index);
    for (const ParamInfo& line : describe_params(candidates[index])) {
      if (line.name != "C") key.append(to_text(line.value)).push_back('\n');
    }
    const auto [entry, fresh] = by_key.emplace(key, paths.size());
    if (fresh) paths.emplace_back();
    paths[entry->second].push_back(index);
  }
  for (Path& path : paths) {
    std::ranges::stable_sort(path, {},
                             [&](std::size_t index) { return place_on_path(candidates[index]); });
  }
  return paths;
}

class CrossFit {
 public:
  CrossFit(const Examples& examples, std::span<const Params> candidates,
           std::span<const Split> folds, const CrossFitOptions& options,
           const std::function<void(FoldFit)>& receive, const Context& context)
      : examples_(&examples),
        candidates_(candidates),
        folds_(folds),
        options_(&options),
        receive_(&receive),
        context_(&context),
        deadline_(options.time_limit),
        paths_(paths_of(candidates)),
        progress_(context, std::vector<double>(candidates.size() * folds.size(), 1)) {}

  void run() {
    // Paths that share a kernel take turns, so that one matrix is held at a time.
    std::vector<std::pair<const Path*, std::size_t>> apart;
    for (const Path& path : paths_) {
      if (run_shared(path)) continue;
      for (std::size_t fold = 0; fold < folds_.size(); ++fold) apart.emplace_back(&path, fold);
    }
    const std::size_t at_once = std::min(thread_count(), apart.size());
    parallel_for(apart.size(), [&](std::size_t index) {
      run_path(*apart[index].first, apart[index].second, nullptr, at_once);
    });
  }

 private:
  /// A fold is all the rows, with no weight on those outside it.
  [[nodiscard]] std::vector<double> weights_of(std::size_t fold) const {
    std::vector<double> weights(examples_->features.rows());
    for (const std::size_t row : folds_[fold].training)
      weights[row] += examples_->weights.empty() ? 1 : examples_->weights[row];
    return weights;
  }

  [[nodiscard]] bool is_late(std::size_t candidate) const {
    return candidate != paths_.front().front() && deadline_.has_passed();
  }

  bool run_shared(const Path& path) {
    const Params& params = candidates_[path.front()];
    if (!model::traits_of(params, examples_->task).shares_kernel || !may_share_ ||
        is_late(path.front()))
      return false;
    for (std::size_t fold = 0; fold < folds_.size() && !is_late(path.front()); ++fold) {
      const auto kernel =
          model::share_kernel(*examples_, weights_of(fold), params, path.size(), context_->quiet());
      if (!kernel && fold == 0) return may_share_ = false;
      if (kernel && kernel->suits_any_weights) {
        parallel_for(folds_.size(), [&](std::size_t each) { run_path(path, each, &*kernel, 1); });
        break;
      }
      run_path(path, fold, kernel ? &*kernel : nullptr, 1);
    }
    return true;
  }

  [[nodiscard]] Params within_budgets(Params params, std::size_t at_once) const {
    std::visit(
        [&](auto& own) {
          if constexpr (requires { own.time_limit; })
            own.time_limit = std::min(own.time_limit, std::max(deadline_.seconds_left(), 1e-3));
          if constexpr (requires { own.cache_size; })
            own.cache_size /= static_cast<double>(at_once);
        },
        params);
    return params;
  }

  void run_path(const Path& path, std::size_t fold, const model::SharedKernel* kernel,
                std::size_t at_once) {
    if (is_late(path.front())) return;
    const auto weights = weights_of(fold);
    const Split& split = folds_[fold];
    const Table held_out = examples_->features.take(split.held_out);
    const Table training =
        examples_->features.take(options_->predicts_training ? RowList(split.training) : RowList());
    std::optional<Model> model;
    model::PathMemory memory;
    for (const std::size_t candidate : path) {
      if (is_late(candidate)) return;
      FoldFit fit = {.candidate = candidate, .fold = fold};
      Context context = context_->quiet();
      context.on_warning = [&](std::string_view message, WarningKind kind) {
        if (kind != WarningKind::advice) {
          fit.warnings.emplace_back(message);
          return;
        }
        const std::scoped_lock lock(mutex_);
        if (!std::exchange(has_advised_, true)) context_->warn(message, kind);
      };
      const Stopwatch watch;
      try {
        model = model::fit_examples(*examples_, within_budgets(candidates_[candidate], at_once),
                                    {weights, model ? &*model : nullptr, kernel, &memory}, context);
        fit.converged = combine(model->reports()).converged;
        fit.fit_seconds = watch.seconds();
        fit.held_out = predict(*model, held_out, split.held_out, kernel, fit);
        fit.predict_seconds = watch.seconds() - fit.fit_seconds;
        if (options_->gives_models) fit.model = model;
        if (options_->predicts_training)
          fit.training = predict(*model, training, split.training, kernel, fit);
      } catch (const Error& error) {
        context_->throw_if_cancelled();
        fit.error = error.what();
      }
      if (!fit.converged && is_late(candidate)) return;
      const std::scoped_lock lock(mutex_);
      (*receive_)(std::move(fit));
      progress_.update((candidate * folds_.size()) + fold, 1);
    }
  }

  [[nodiscard]] Predictions predict(const Model& model, const Table& table, RowList rows,
                                    const model::SharedKernel* kernel, FoldFit& fit) const {
    const Extras extras = {model.has_decisions() ? options_->extras.decisions : Decisions::none,
                           options_->extras.probabilities && model.has_probabilities()};
    Context context = context_->quiet();
    context.on_warning = [&](std::string_view message, WarningKind) {
      fit.prediction_warnings.emplace_back(message);
    };
    if (kernel == nullptr || !kernel->serves(model))
      return model.predict_rows(table, extras, context);
    // The shared values leave the cells unread, and only reading them finds an unseen category.
    if (data::has_categories(model.schema()))
      static_cast<void>(data::InputRows(table, model.schema(), context));
    return kernel->predict(model, rows, extras, context);
  }

  const Examples* examples_;
  std::span<const Params> candidates_;
  std::span<const Split> folds_;
  const CrossFitOptions* options_;
  const std::function<void(FoldFit)>* receive_;
  const Context* context_;
  Deadline deadline_;
  std::vector<Path> paths_;
  ProgressMeter progress_;
  std::mutex mutex_;
  bool may_share_ = true;
  bool has_advised_ = false;
};

}  // namespace

void cross_fit(const Examples& examples, std::span<const Params> candidates,
               std::span<const Split> folds, const CrossFitOptions& options,
               const std::function<void(FoldFit)>& receive, const Context& context) {
  const std::size_t rows = examples.features.rows();
  metrics::check_weight_count(examples.weights, rows);
  for (const Split& fold : folds) {
    if (fold.training.empty() || fold.held_out.empty() ||
        std::max(std::ranges::max(fold.training), std::ranges::max(fold.held_out)) >= rows) {
      fail(
          "a fold is empty on one side, or lists a row beyond the {} that there are; correct the "
          "folds",
          rows);
    }
  }
  with_threads(context,
               [&] { CrossFit(examples, candidates, folds, options, receive, context).run(); });
}

}  // namespace hingewood
