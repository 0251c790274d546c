#include <zlib.h>
#include <cstring>

#include "support/files.hpp"

namespace hingewood::model {
namespace {

using testing::HasSubstr;

/// One table for each way in which support vectors are stored.
std::vector<Table> tables() {
  const Column labels = Column::numeric("label", {0, 1, 2});
  return {table_of("x,c,y\n1,p,a\n,q,b\n5,,c"), table_of("+1 1:3 4:1\n-1 2:-1"),
          Table(Matrix::dense<std::uint8_t>({0, 9, 9, 0, 5, 5}, 3, 2), Format::images, labels),
          Table(Matrix::sparse<float>({1, 2}, {0, 1}, {0, 1, 1, 2}, 2), Format::array, labels)};
}

Model model_of(const Table& table, Scaling scale = Scaling::automatic) {
  return train(table, table.names().empty() ? "" : "y", SvmParams{.C = 7, .scale = scale});
}

/// A model of each kind and task, with the table that it scores.
std::vector<std::pair<Model, Table>> family() {
  const Table mixed = table_of("x,c,y\n1,p,0\n,q,1\n5,,2\n2,p,0\n3,q,1\n6,q,2");
  const Table kernel = table_of("a,b,y\n2,1,0\n1,2,1");
  const auto fitted = [](const Table& table, const Params& params, Task task) {
    return std::pair(train(table, "y", params, {.task = task}), table);
  };
  std::vector all = {fitted(mixed, SvmParams{.nu = 0.5, .probability = true}, Task::classify),
                     fitted(mixed, SvmParams{}, Task::regress),
                     fitted(mixed, SvmParams{}, Task::outliers),
                     fitted(mixed, LinearParams{.probability = true}, Task::classify),
                     fitted(mixed, LinearParams{}, Task::regress),
                     fitted(kernel, SvmParams{.kernel = Kernel::precomputed}, Task::classify)};
  for (const Table& table : tables()) all.emplace_back(model_of(table), table);
  return all;
}

Predictions everything(const Model& model, const Table& table) {
  const Decisions decisions =
      model.task() == Task::regress ? Decisions::none : Decisions::per_class;
  return model.predict_rows(table, {decisions, model.has_probabilities()}, {.threads = 1});
}

std::string with_fresh_checksum(std::string bytes) {
  const std::size_t length = bytes.size() - 4;
  const auto sum =
      static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), length));
  std::memcpy(&bytes[length], &sum, sizeof sum);
  return bytes;
}

TEST(ModelFile, ALoadedModelIsTheSameModel) {
  const Scratch folder;
  for (const Table& table : tables()) {
    for (const Scaling scale : {Scaling::automatic, Scaling::none}) {
      const Model model = model_of(table, scale);
      model.save(folder / "model.hw");
      const Model loaded = Model::load(folder / "model.hw");
      EXPECT_EQ(loaded.to_bytes(), model.to_bytes());
      EXPECT_EQ(loaded.predict(table), model.predict(table));
      EXPECT_EQ(loaded.predict_rows(table, {.decisions = Decisions::pairwise}).decisions,
                model.predict_rows(table, {.decisions = Decisions::pairwise}).decisions);
    }
  }
}

TEST(ModelFile, EveryKindOfModelKeepsItsAnswersAndReports) {
  for (const auto& [model, table] : family()) {
    const Model loaded = Model::from_bytes(model.to_bytes());
    const Predictions before = everything(model, table);
    const Predictions after = everything(loaded, table);
    EXPECT_EQ(std::tie(after.classes, after.values, after.decisions, after.probabilities),
              std::tie(before.classes, before.values, before.decisions, before.probabilities));
    const auto facts = [](const FitReport& report) {
      return std::tuple(report.objective, report.dual_objective, report.margin,
                        report.counts.on_margin, report.counts.inside, report.counts.wrong_side);
    };
    EXPECT_TRUE(std::ranges::equal(loaded.reports(), model.reports(), {}, facts, facts));
    EXPECT_EQ(loaded.to_bytes(), model.to_bytes());
  }
}

TEST(ModelFile, KeepsEveryDigit) {
  const Table table = table_of("0 1:100000001\n1 1:100000004");
  const Model model = train(table, "", SvmParams{.C = 10, .gamma = 1.0, .scale = Scaling::none});
  EXPECT_EQ(Model::from_bytes(model.to_bytes()).predict(table), (Texts{"0", "1"}));
}

TEST(ModelFile, AnyCutOrChangedByteIsRefused) {
  const std::string bytes = model_of(tables().front()).to_bytes();
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    std::string changed = bytes;
    changed[index] ^= 0x10;
    EXPECT_THAT(error_of([&] { return Model::from_bytes(changed); }), HasSubstr("damaged"));
    EXPECT_THAT(error_of([&] { return Model::from_bytes(bytes.substr(0, index)); }),
                HasSubstr("damaged"));
  }
  EXPECT_THROW(Model::from_bytes(bytes + "x"), Error);
}

TEST(ModelFile, DamageBehindAGoodChecksumIsRefusedOrHarmless) {
  for (const auto& [sound, table] : family()) {
    const std::string bytes = sound.to_bytes();
    std::size_t refused = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index) {
      for (const int flip : {0x01, 0x40, 0xff}) {
        std::string changed = bytes;
        changed[index] = static_cast<char>(changed[index] ^ flip);
        try {
          const Model model = Model::from_bytes(with_fresh_checksum(changed));
          for (const std::int32_t predicted : everything(model, table).classes) {
            ASSERT_LT(static_cast<std::size_t>(predicted), model.labels().size());
          }
        } catch (const Error&) {
          ++refused;
        }
      }
    }
    EXPECT_GT(refused, bytes.size());
  }
}

TEST(ModelFile, ANewerFormatIsNamed) {
  std::string bytes = model_of(tables().front()).to_bytes();
  bytes[8] = 99;
  EXPECT_THAT(error_of([&] { return Model::from_bytes(with_fresh_checksum(bytes)); }),
              HasSubstr("has model format 99"));
}

TEST(ModelFile, AFileOfTheFirstFormatStillLoads) {
  // Trained on a,b,y / 0,0,no / 2,0,yes / 0,2,yes with a linear kernel and C = 100: a + b - 1.
  const Model model = Model::load(HINGEWOOD_SOURCE_DIR "/tests/model/format_1.hw");
  const Table table = table_of("a,b\n3,1");
  EXPECT_EQ(model.predict(table), Texts{"yes"});
  EXPECT_NEAR(model.predict_rows(table, {.decisions = Decisions::pairwise}).decisions[0], 3, 1e-4);
}

}  // namespace
}  // namespace hingewood::model
