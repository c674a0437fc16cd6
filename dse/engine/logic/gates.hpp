// The measured price of each kind of logic in one cell library: the `gates` section of technology.yaml.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace pqdse::logic {

// clang-format off
#define PQDSE_ELEMENTS(X)                                                                              \
  X(Register, "register") X(Clock, "clock") X(Buffer, "buffer") X(Not, "not") X(And, "and")            \
  X(Xor, "xor") X(Mux, "mux") X(Pick, "pick") X(Add, "add") X(Increment, "increment")                  \
  X(FullAdder, "full_adder") X(PartialProduct, "partial_product") X(Equal, "equal")                    \
  X(EqualConstant, "equal_constant") X(Less, "less")

enum class Element : uint8_t {
#define PQDSE_ENUMERATOR(name, key) name,
  PQDSE_ELEMENTS(PQDSE_ENUMERATOR)
#undef PQDSE_ENUMERATOR
};
// clang-format on

inline constexpr size_t kElements = static_cast<size_t>(Element::Less) + 1;

struct Cost {
  double area_um2 = 0;
  double energy_pj = 0;
  double leakage_mw = 0;

  Cost times(double factor) const { return {area_um2 * factor, energy_pj * factor, leakage_mw * factor}; }
  Cost& operator+=(const Cost& other) {
    area_um2 += other.area_um2;
    energy_pj += other.energy_pj;
    leakage_mw += other.leakage_mw;
    return *this;
  }
};

class Gates {
 public:
  // Width, area_um2, energy_pj, leakage_mw, delay_ns. All but the delay are per bit.
  using Row = std::array<double, 5>;
  using Table = std::array<std::vector<Row>, kElements>;  // each has a row at least

  explicit Gates(Table table);

  // The price of `bits` bits of an element that is `width` wide.
  Cost cost(Element element, size_t width, double bits) const {
    const Row found = row(element, width);
    return Cost{found[1], found[2], found[3]}.times(bits);
  }
  double delay(Element element, size_t width = 1) const { return row(element, width)[4]; }

 private:
  static constexpr size_t kTabulated = 513;

  Row row(Element element, size_t width) const {
    const auto number = static_cast<size_t>(element);
    return width < kTabulated ? tabulated_[number * kTabulated + width] : interpolate(number, width);
  }
  Row interpolate(size_t element, size_t width) const;

  Table table_;
  std::vector<Row> tabulated_;
};

}  // namespace pqdse::logic
