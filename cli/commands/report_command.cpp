#include "commands/commands.hpp"

#include <fmt/core.h>

#include "hingewood/printable.hpp"
#include "hingewood/report.hpp"

namespace hingewood::cli {

void run_report(const Arguments& arguments, const ReadOptions& flags, Console& console) {
  const ReportChoices& choices = arguments.reporting;
  if (arguments.output.empty() && choices.figures.empty()) {
    throw ParameterError("the report would be lost; give -o OUT.html, or --figures FOLDER");
  }
  const Model model = load_model(arguments, console.context());
  ReadOptions reading = flags;
  reading.trained = model.read_options().trained;
  const std::string& target = arguments.target.empty() ? model.schema().target : arguments.target;
  if (!target.empty())
    (model.task() == Task::regress ? reading.numeric : reading.categorical).push_back(target);
  read_weights_as_numbers(reading, model, arguments);
  const Table table = read_table(arguments.data, reading, console.context());
  const ReportOptions options = {.target = arguments.target,
                                 .columns = choices.columns,
                                 .row = choices.row,
                                 .seed = static_cast<std::uint64_t>(arguments.seed.value_or(0)),
                                 .scoring = arguments.scoring};
  const Report made = report(model, table, options, console.context("Reporting"));

  std::string text;
  for (const std::string& sentences : made.summary) text += printable(sentences) + "\n";
  text += '\n';
  if (!choices.figures.empty()) {
    made.save_figures(choices.figures, console.context());
    text += fmt::format("Figures saved in {}\n", printable(choices.figures));
  }
  if (!arguments.output.empty()) {
    made.save(arguments.output, console.context());
    text += fmt::format("Report saved to {}\n", printable(arguments.output));
  }
  if (!arguments.quiet && arguments.output != "-" && arguments.output != "/dev/stdout")
    console.print(text);
}

}  // namespace hingewood::cli
