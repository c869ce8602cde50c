// AscendC::Std, the device's small standard library. Its tuple is our own, as <tuple> is slow to parse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "emulator/small_floats.h"

namespace AscendC::Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t;
using std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::conditional, std::conditional_t, std::decay, std::decay_t, std::enable_if, std::enable_if_t;
using std::declval, std::forward, std::move;
using std::index_sequence, std::integer_sequence, std::make_index_sequence;
using std::is_array, std::is_array_v, std::is_class, std::is_class_v, std::is_const, std::is_const_v;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v;
using std::is_function, std::is_function_v, std::is_pointer, std::is_pointer_v;
using std::is_lvalue_reference, std::is_lvalue_reference_v, std::is_reference, std::is_reference_v;
using std::is_rvalue_reference, std::is_rvalue_reference_v;
using std::is_same, std::is_same_v, std::is_union, std::is_union_v, std::is_void, std::is_void_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::remove_extent, std::remove_extent_t, std::remove_pointer, std::remove_pointer_t;
using std::remove_reference, std::remove_reference_t, std::remove_volatile, std::remove_volatile_t;

// It is our own so that its operators are found.
template <typename T, T number>
struct integral_constant : std::integral_constant<T, number> {
  using type = integral_constant;
};

template <bool value>
using bool_constant = integral_constant<bool, value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <size_t value>
using Int = integral_constant<size_t, value>;

#define ASCEMU_INT_OPERATOR(op)                         \
  template <size_t a, size_t b>                         \
  constexpr Int<(a op b)> operator op(Int<a>, Int<b>) { \
    return {};                                          \
  }
ASCEMU_INT_OPERATOR(+)
ASCEMU_INT_OPERATOR(-)
ASCEMU_INT_OPERATOR(*)
ASCEMU_INT_OPERATOR(/)
ASCEMU_INT_OPERATOR(%)
#undef ASCEMU_INT_OPERATOR

template <typename T, T... values>
using IntegerSequence = integer_sequence<T, values...>;

template <typename T, T count>
using MakeIntegerSequence = std::make_integer_sequence<T, count>;

template <typename T>
using remove_cvref = remove_cv<remove_reference_t<T>>;

template <typename T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <typename T, typename U>
using IsSame = bool_constant<is_same_v<T, U>>;

template <typename T, typename U>
using IsNotSame = bool_constant<!is_same_v<T, U>>;

template <typename T, typename... Choices>
inline constexpr bool is_one_of_v = (is_same_v<T, Choices> || ...);

template <typename T, typename... Choices>
struct is_one_of : bool_constant<is_one_of_v<T, Choices...>> {};

template <typename T, T value, T... choices>
inline constexpr bool is_one_of_value_v = ((value == choices) || ...);

template <typename T, T... values>
struct is_one_of_value : bool_constant<is_one_of_value_v<T, values...>> {};

template <auto value, typename T, typename = remove_cvref_t<T>>
struct is_constant : false_type {};

template <auto value, typename T, typename Number, Number number>
struct is_constant<value, T, integral_constant<Number, number>> : bool_constant<number == value> {};

// half counts, and bfloat16_t does not.
template <typename T>
inline constexpr bool is_floating_point_v = is_one_of_v<remove_cv_t<T>, half, float, double, long double>;

template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <typename T>
struct is_integral : std::is_integral<T> {};

template <typename T, T value>
struct is_integral<integral_constant<T, value>> : true_type {};

template <typename T>
inline constexpr bool is_integral_v = is_integral<T>::value;

template <typename T, typename U>
constexpr auto min(const T& a, const U& b) {
  using Common = decltype(false ? T(a) : U(b));
  return Common(a) < Common(b) ? Common(a) : Common(b);
}

template <typename T, typename U>
constexpr auto max(const T& a, const U& b) {
  using Common = decltype(false ? T(a) : U(b));
  return Common(a) > Common(b) ? Common(a) : Common(b);
}

template <typename T>
constexpr T abs(T value) {
  static_assert(is_one_of_v<T, int8_t, int16_t, int32_t, int64_t, float>,
                "Std::abs takes a signed integer or a float");
  return value <= 0 ? T(0 - value) : value;
}

template <typename T>
T sqrt(T value) {
  static_assert(is_one_of_v<T, int64_t, float>, "Std::sqrt takes an int64_t or a float");
  return static_cast<T>(__builtin_sqrtl(value));
}

template <typename T, typename U>
constexpr auto divide(const T& dividend, const U& divisor) {
  return dividend / divisor;
}

template <typename T, typename U>
constexpr auto ceil_division(const T& dividend, const U& divisor) {
  return (dividend + divisor - 1) / divisor;
}

template <typename T, typename U>
constexpr auto ceil_align(const T& number, const U& unit) {
  return ceil_division(number, unit) * unit;
}

// It takes any value, and keeps none.
struct ignore_t {
  template <typename... Anything>
  constexpr ignore_t(const Anything&...) {}

  template <typename T>
  constexpr const ignore_t& operator=(const T&) const {
    return *this;
  }
};

inline constexpr ignore_t ignore;

template <typename... Elements>
class tuple {};

template <typename First, typename... Rest>
class tuple<First, Rest...> {
 public:
  constexpr tuple() : first(), rest() {}
  constexpr tuple(const First& head, const Rest&... tail) : first(static_cast<First>(head)), rest(tail...) {}

  // Element by element, so that it assigns through what tie() makes.
  template <typename... Others>
  constexpr tuple& operator=(const tuple<Others...>& other) {
    first = other.first;
    rest = other.rest;
    return *this;
  }

  First first;
  tuple<Rest...> rest;
};

template <typename Tuple>
struct tuple_size {};

template <typename... Elements>
struct tuple_size<tuple<Elements...>> : Int<sizeof...(Elements)> {};

template <typename Tuple>
struct tuple_size<const Tuple> : tuple_size<Tuple> {};

template <typename Tuple>
inline constexpr size_t tuple_size_v = tuple_size<remove_cv_t<Tuple>>::value;

template <typename T, typename = size_t>
struct is_tuple : false_type {};

template <typename T>
struct is_tuple<T, typename tuple_size<remove_cv_t<T>>::value_type> : true_type {};

template <typename T>
inline constexpr bool is_tuple_v = is_tuple<T>::value;

template <size_t index, typename Tuple>
struct tuple_element;

template <size_t index, typename First, typename... Rest>
struct tuple_element<index, tuple<First, Rest...>> : tuple_element<index - 1, tuple<Rest...>> {};

template <typename First, typename... Rest>
struct tuple_element<0, tuple<First, Rest...>> {
  using type = First;
};

template <size_t index, typename Tuple>
struct tuple_element<index, const Tuple> : add_const<typename tuple_element<index, Tuple>::type> {};

template <size_t index, typename Tuple, enable_if_t<is_tuple_v<remove_reference_t<Tuple>>, int> = 0>
constexpr auto& get(Tuple&& elements) {
  if constexpr (index == 0) {
    return elements.first;
  } else {
    return Std::get<index - 1>(elements.rest);
  }
}

template <typename... Elements>
constexpr tuple<decay_t<Elements>...> make_tuple(Elements&&... elements) {
  return {elements...};
}

template <typename... Elements>
constexpr tuple<Elements&...> tie(Elements&... elements) {
  return {elements...};
}

}  // namespace AscendC::Std
