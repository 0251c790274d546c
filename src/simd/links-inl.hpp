// The functions that turn a product into a kernel value. Compiled once for each instruction set.
#if defined(HINGEWOOD_SIMD_LINKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HINGEWOOD_SIMD_LINKS_INL
#undef HINGEWOOD_SIMD_LINKS_INL
#else
#define HINGEWOOD_SIMD_LINKS_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include <iterator>

#include "simd/kernel_tiles.hpp"
#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hingewood::simd::HWY_NAMESPACE {

/// 2^t for t up to about 0. Tiny results are raised to a floor, to keep slow subnormals out of
/// sums.
struct PowerOfTwoLink {
  /// Highway's `Exp` takes twice the instructions, and this is half the work on narrow data.
  /// The polynomial is the minimax fit on [-1/2, 1/2]; its own error, 3e-9, is far below rounding.
  /// One degree less would do for each value, but its bias adds up over thousands of them.
  HWY_INLINE Vector<float> operator()(Vector<float> argument) const {
    constexpr Tag<float> tag;
    constexpr Tag<std::uint32_t> bits;
    // Adding this rounds to a whole number, and leaves it in the low bits.
    const auto rounder = hn::Set(tag, 0x1.8p23F);
    const auto bounded = hn::Max(argument, hn::Set(tag, -80.0F));
    const auto rounded = hn::Add(bounded, rounder);
    const auto fraction = hn::Sub(bounded, hn::Sub(rounded, rounder));
    auto power = hn::MulAdd(hn::Set(tag, 0.000153264715F), fraction, hn::Set(tag, 0.00133908074F));
    power = hn::MulAdd(power, fraction, hn::Set(tag, 0.00961850584F));
    power = hn::MulAdd(power, fraction, hn::Set(tag, 0.0555035993F));
    power = hn::MulAdd(power, fraction, hn::Set(tag, 0.240226477F));
    power = hn::MulAdd(power, fraction, hn::Set(tag, 0.693147182F));
    power = hn::MulAdd(power, fraction, hn::Set(tag, 1.0F));
    const auto exponent = hn::ShiftLeft<23>(hn::BitCast(bits, rounded));
    return hn::BitCast(tag, hn::Add(hn::BitCast(bits, power), exponent));
  }

  /// The polynomial is a Chebyshev fit with an error of 1e-17. Its odd and even terms are summed
  /// apart, which halves the wait for each product.
  HWY_INLINE Vector<double> operator()(Vector<double> argument) const {
    constexpr Tag<double> tag;
    constexpr Tag<std::uint64_t> bits;
    constexpr double terms[] = {
        4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07,
        1.321544258792169e-06,  1.525273382983612e-05, 0.0001540353044173605,
        0.0013333558146416936,  0.009618129107606888,  0.0555041086648216,
        0.24022650695910097,    0.6931471805599453};
    const auto rounder = hn::Set(tag, 0x1.8p52);
    // Rounding can push the argument above zero when the rows are very far from their centre.
    const auto bounded = hn::Min(hn::Max(argument, hn::Set(tag, -600.0)), hn::Zero(tag));
    const auto rounded = hn::Add(bounded, rounder);
    const auto fraction = hn::Sub(bounded, hn::Sub(rounded, rounder));
    const auto square = hn::Mul(fraction, fraction);
    Vector<double> halves[2] = {hn::Set(tag, terms[0]), hn::Set(tag, terms[1])};
    HINGEWOOD_UNROLL
    for (std::size_t term = 2; term < std::size(terms); ++term)
      halves[term % 2] = hn::MulAdd(halves[term % 2], square, hn::Set(tag, terms[term]));
    const auto power =
        hn::MulAdd(hn::MulAdd(halves[1], fraction, halves[0]), fraction, hn::Set(tag, 1.0));
    const auto exponent = hn::ShiftLeft<52>(hn::BitCast(bits, rounded));
    return hn::BitCast(tag, hn::Add(hn::BitCast(bits, power), exponent));
  }
};

template <class Real>
struct PolynomialLink {
  int degree;

  HWY_INLINE Vector<Real> operator()(Vector<Real> argument) const {
    auto power = hn::Set(Tag<Real>(), 1);
    for (int rest = degree; rest > 0; rest /= 2) {
      if (rest % 2 == 1) power = hn::Mul(power, argument);
      argument = hn::Mul(argument, argument);
    }
    return power;
  }
};

template <class Real>
struct SigmoidLink {
  HWY_INLINE Vector<Real> operator()(Vector<Real> argument) const {
    return hn::Tanh(Tag<Real>(), argument);
  }
};

}  // namespace hingewood::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
