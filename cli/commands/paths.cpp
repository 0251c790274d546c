#include "commands/paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "hingewood/output_file.hpp"

namespace hingewood::cli {
namespace {

namespace fs = std::filesystem;

struct Output {
  std::string flag;  ///< Empty for standard output.
  fs::path path;
};

/// Where the bytes go, even through a link to a file that does not exist yet.
fs::path destination(const std::string& name) {
  constexpr int most_links = 40;
  fs::path path = fs::absolute(name == "-" ? "/dev/stdout" : name);
  std::error_code unknown;
  for (int followed = 0; followed < most_links && fs::is_symlink(path, unknown); ++followed)
    path = path.parent_path() / fs::read_symlink(path, unknown);
  const fs::path resolved = fs::weakly_canonical(path, unknown);
  return unknown ? path : resolved;
}

std::vector<Output> outputs_of(const Arguments& arguments) {
  // The shell has opened it, whether the command writes there or not.
  std::vector<Output> outputs = {{"", "/dev/stdout"}};
  for (const auto& [flag, path] :
       {std::pair("-o", arguments.output), {"--report", arguments.reporting.page}}) {
    if (!path.empty() && path != "-") outputs.push_back({flag, path});
  }
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(arguments.reporting.figures, absent)) {
    if (entry.path().extension() == ".svg") outputs.push_back({"--figures", entry.path()});
  }
  return outputs;
}

void protect(const std::string& input, const Output& output) {
  const fs::path path = input == "-" ? "/dev/stdin" : input;
  std::error_code absent;
  if (!fs::is_regular_file(path, absent) || !fs::equivalent(path, output.path, absent)) return;
  if (output.flag.empty()) {
    throw ParameterError(
        fmt::format("standard output goes to an input, {}; send it to another file",
                    input == "-" ? "the file on standard input" : input));
  }
  throw ParameterError(fmt::format("{} {} would overwrite an input; choose another name",
                                   output.flag, output.path.string()));
}

void keep_outputs_apart(const Arguments& arguments) {
  if (arguments.output.empty()) return;
  const fs::path output = destination(arguments.output);
  const std::string& page = arguments.reporting.page;
  const std::string& figures = arguments.reporting.figures;
  if (!page.empty() && destination(page) == output)
    throw ParameterError("-o and --report name the same file; choose another for one of them");
  if (figures.empty()) return;
  const fs::path folder = destination(figures) / "";
  if (folder == output / "" ||
      (folder == output.parent_path() / "" && output.extension() == ".svg"))
    throw ParameterError(
        "-o and --figures may write the same file; choose another for one of them");
}

}  // namespace

void check_paths(const Arguments& arguments) {
  const std::array inputs = {&arguments.data,       &arguments.labels,
                             &arguments.model_file, &arguments.explaining.background,
                             &arguments.warm_start, &arguments.like};
  const auto is_standard = [](const std::string* path) {
    return *path == "-" || *path == "/dev/stdin";
  };
  if (std::ranges::count_if(inputs, is_standard) > 1) {
    throw ParameterError(
        "standard input (-) can be read only once; give the other input as a file");
  }
  keep_outputs_apart(arguments);
  for (const Output& output : outputs_of(arguments)) {
    for (const std::string* input : inputs) {
      // A model may take the place of the one that it started from.
      if ((input != &arguments.warm_start && input != &arguments.like) || output.flag != "-o")
        protect(*input, output);
    }
    if (!output.flag.empty()) OutputFile::check(output.path);
  }
}

bool pipes_model(const Arguments& arguments) {
  std::error_code absent;
  return (arguments.command == Command::train || arguments.command == Command::compare) &&
         fs::is_other(arguments.output == "-" ? "/dev/stdout" : arguments.output, absent);
}

}  // namespace hingewood::cli
