#pragma once

#include <cstddef>

#include "core/function_ref.hpp"
#include "hingewood/context.hpp"

namespace hingewood::inline core {

/// Runs `work` so that the loops below use the context's threads. Outside it they run inline.
/// A nested call keeps the threads of the outer one.
void with_threads(const Context& context, FunctionRef<void()> work);

/// The number of threads that the loops below use here.
std::size_t thread_count();

/// Calls `body(index)` for every index below `count`; threads take them in rising order.
/// A thread that waits for the loop starts no task from outside it, so loops can nest.
void parallel_for(std::size_t count, FunctionRef<void(std::size_t)> body);

/// Calls `body(begin, end)` for consecutive blocks. The blocks do not depend on the thread count,
/// so neither does a sum that is taken block by block.
void parallel_blocks(std::size_t count, std::size_t block,
                     FunctionRef<void(std::size_t, std::size_t)> body);

constexpr std::size_t block_count(std::size_t count, std::size_t block) {
  return (count + block - 1) / block;
}

constexpr std::size_t round_up(std::size_t count, std::size_t block) {
  return block_count(count, block) * block;
}

}  // namespace hingewood::inline core
