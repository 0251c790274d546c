#include "io/other_formats.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "data/spelling.hpp"

namespace hingewood::io {
namespace {

/// One that pandas converts.
struct Convertible {
  std::string_view format;
  std::string_view title;
  std::string_view part;
  std::string_view package;
  std::string_view reading;
  std::string_view writing;
};

// A named index is a column; row numbers are not.
constexpr std::string_view named_index = "index=any(t.index.names)";
constexpr Convertible parquet = {"parquet", "a Parquet file",  "it",
                                 "pyarrow", "read_parquet(f)", named_index};
constexpr Convertible feather = {"feather", "a Feather file",  "it",
                                 "pyarrow", "read_feather(f)", named_index};
// Every cell as it is, so that titles and missing values are left to the reader.
constexpr Convertible excel = {
    "excel",
    "an Excel or OpenDocument workbook",
    "the sheet",
    "python-calamine",
    "read_excel(f, header=None, dtype=object, na_filter=False, engine='calamine')",
    "index=False, header=False"};

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

[[noreturn]] void refuse(const Convertible& kind, const std::string& file) {
  const std::string path = file == "standard input" ? "FILE" : file;
  throw ForeignFormat(
      fmt::format("{} is {}, which only the Python package reads. To save {} as CSV, in {}.csv, "
                  "with pandas and {}: "
                  "python3 -c \"import sys, pandas; f = sys.argv[1]; t = pandas.{}; "
                  "t.to_csv(f + '.csv', {}, mode='x')\" {}",
                  file, kind.title, kind.part, path, kind.package, kind.reading, kind.writing,
                  shell_word(path)),
      kind.format);
}

}  // namespace

void refuse_other_formats(std::string_view start, const std::string& file) {
  using namespace std::string_view_literals;
  if (start.starts_with("PAR1\x15")) refuse(parquet, file);
  if (start.starts_with("ARROW1\0"sv) || start.starts_with("FEA1\0"sv)) refuse(feather, file);
  if (start.starts_with("\xd0\xcf\x11\xe0")) refuse(excel, file);

  constexpr std::string_view page = "a web page; download the table itself, as a raw file";
  constexpr std::string_view json = "JSON; load it as a data frame in Python, or save it as CSV";
  constexpr auto others = std::to_array<std::array<std::string_view, 2>>(
      {{"\x89HWM", "a model, where data belongs; check the order of the files"},
       {"<!DOCTYPE html", page},
       {"<html", page},
       {"[{", json},
       {"{\"", json},
       {"version https://git-lfs.", "a pointer of Git LFS; fetch the file with git lfs pull"}});
  start.remove_prefix(std::min(start.find_first_not_of(" \r\n"), start.size()));
  for (const auto& [signature, remedy] : others) {
    if (data::equal_ignoring_case(start.substr(0, signature.size()), signature))
      fail("{} is {}", file, remedy);
  }
}

void refuse_workbook(std::string_view entry, const std::string& file) {
  const bool is_part = entry.starts_with("xl/") && !entry.ends_with(".csv");
  if (is_part || entry == "[Content_Types].xml" || entry == "_rels/.rels" ||
      entry.starts_with("docProps/") || entry == "mimetype")
    refuse(excel, file);
}

}  // namespace hingewood::io
