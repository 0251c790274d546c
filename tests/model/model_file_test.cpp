#include <zlib.h>
#include <cstring>

#include "support/files.hpp"

namespace hingewood {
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
      EXPECT_EQ(loaded.predict_classes(table, Decisions::pairwise).decisions,
                model.predict_classes(table, Decisions::pairwise).decisions);
    }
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
  for (const Table& table : tables()) {
    const std::string bytes = model_of(table).to_bytes();
    std::size_t refused = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index) {
      for (const int flip : {0x01, 0x40, 0xff}) {
        std::string changed = bytes;
        changed[index] = static_cast<char>(changed[index] ^ flip);
        try {
          const Model model = Model::from_bytes(with_fresh_checksum(changed));
          for (const std::int32_t predicted :
               model.predict_classes(table, Decisions::per_class, {.threads = 1}).classes) {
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
  bytes[8] = 2;
  EXPECT_THAT(error_of([&] { return Model::from_bytes(with_fresh_checksum(bytes)); }),
              HasSubstr("has model format 2"));
}

TEST(ModelFile, AFileOfTheFirstFormatStillLoads) {
  // Trained on a,b,y / 0,0,no / 2,0,yes / 0,2,yes with a linear kernel and C = 100: a + b - 1.
  const Model model = Model::load(HINGEWOOD_SOURCE_DIR "/tests/model/format_1.hw");
  const Table table = table_of("a,b\n3,1");
  EXPECT_EQ(model.predict(table), Texts{"yes"});
  EXPECT_NEAR(model.predict_classes(table, Decisions::pairwise).decisions[0], 3, 1e-4);
}

}  // namespace
}  // namespace hingewood
