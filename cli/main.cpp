#include <exception>
#include <new>

#include "arguments.hpp"
#include "commands/commands.hpp"
#include "commands/paths.hpp"
#include "console.hpp"
#include "hingewood/output_file.hpp"

namespace {

constexpr int bad_data = 1;
constexpr int bad_usage = 2;

}  // namespace

int main(int count, char** words) {
  namespace cli = hingewood::cli;
  cli::hold_standard_streams();
  cli::catch_interrupts();
  bool pipes_model = false;
  try {
    const cli::Arguments arguments = cli::parse_arguments(count, words);
    pipes_model = cli::pipes_model(arguments);
    cli::run(arguments);
    return 0;
  } catch (const hingewood::ClosedPipe& error) {
    // A reader such as head has all the results that it wants, but a part of a model is none.
    if (!pipes_model) return 0;
    cli::complain(error.what());
    return bad_data;
  } catch (const hingewood::Cancelled&) {
    cli::complain("interrupted");
    return cli::interrupt_code();
  } catch (const hingewood::ParameterError& error) {
    cli::complain(error.what());
    return bad_usage;
  } catch (const std::bad_alloc&) {
    cli::complain("out of memory; use fewer rows or columns, or a lower --cache-size");
    return bad_data;
  } catch (const std::exception& error) {
    cli::complain(error.what());
    return bad_data;
  }
}
