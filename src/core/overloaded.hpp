#pragma once

namespace hingewood::inline core {

/// Lambdas as one visitor. `std::visit` then fails to compile if an alternative has none.
template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};

template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace hingewood::inline core
