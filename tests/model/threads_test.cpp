#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <future>
#include <latch>
#include <random>

#include "support/files.hpp"

namespace hingewood::model {
namespace {

/// Three overlapping classes, with enough rows for each learner to cut them into blocks.
Table overlapping_classes() {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  Numbers across;
  Numbers along;
  Texts labels;
  for (int row = 0; row < 900; ++row) {
    across.push_back((row % 3) + noise(random));
    along.push_back(noise(random));
    labels.push_back(std::to_string(row % 3));
  }
  return Table({Column::numeric("across", across), Column::numeric("along", along),
                Column::text("y", labels)});
}

const std::vector<Params> kinds = {SvmParams{.probability = true},
                                   SvmParams{.probability = true, .n_landmarks = 20},
                                   SvmParams{.probability = true, .cell_size = 30},
                                   LinearParams{.probability = true},
                                   TreeParams{},
                                   ForestParams{.n_estimators = 10}};

Model fit(const Table& table, const Params& params, int threads) {
  return train(table, "y", params, {}, {.threads = threads});
}

Numbers probabilities(const Model& model, const Table& table, int threads) {
  return model.predict_rows(table, {.probabilities = true}, {.threads = threads}).probabilities;
}

/// Starts `work(caller)` on four threads at once.
template <class Work>
void from_four_threads(const Work& work) {
  std::latch start(4);
  std::vector<std::future<void>> callers(4);
  for (int caller = 0; caller < 4; ++caller) {
    callers[caller] = std::async(std::launch::async, [&, caller] {
      start.arrive_and_wait();
      work(caller);
    });
  }
  for (auto& caller : callers) caller.get();
}

TEST(Threads, ConcurrentFitsOfOneTableEqualALoneFit) {
  const Table table = overlapping_classes();
  for (const Params& params : kinds) {
    const std::string expected = fit(table, params, 1).to_bytes();
    from_four_threads([&](int caller) {
      EXPECT_TRUE(fit(table, params, caller).to_bytes() == expected) << params.index();
    });
  }
}

TEST(Threads, ConcurrentPredictionsOfOneModelEqualALonePrediction) {
  const Table table = overlapping_classes();
  for (const Params& params : kinds) {
    const Model model = fit(table, params, 1);
    const Numbers expected = probabilities(model, table, 1);
    // A copy that has never predicted, so the callers race for whatever is prepared on first use.
    const Model fresh = Model::from_bytes(model.to_bytes());
    from_four_threads([&](int caller) {
      EXPECT_EQ(probabilities(fresh, table, caller), expected) << params.index();
    });
  }
}

TEST(Threads, BothSidesOfAForkFitAndPredictAfterAFit) {
  const Table table = overlapping_classes();
  for (const Params& params : kinds) {
    const Model model = fit(table, params, 2);
    const Numbers expected = probabilities(model, table, 2);
    const auto repeats = [&] {
      return probabilities(model, table, 2) == expected &&
             probabilities(fit(table, params, 2), table, 2) == expected;
    };
    const pid_t child = fork();
    ASSERT_NE(child, -1);
    if (child == 0) {
      alarm(120);  // A child that hangs must not outlive the test.
      [&]() noexcept { std::_Exit(repeats() ? 0 : 1); }();
    }
    EXPECT_TRUE(repeats()) << params.index();
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0) << params.index();
  }
}

}  // namespace
}  // namespace hingewood::model
