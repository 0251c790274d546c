#include <exception>
#include <new>

#include "arguments.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "hingewood/error.hpp"

namespace {

constexpr int bad_data = 1;
constexpr int bad_usage = 2;

}  // namespace

int main(int count, char** words) {
  namespace cli = hingewood::cli;
  cli::catch_interrupts();
  try {
    cli::run(cli::parse_arguments(count, words));
    return 0;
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
