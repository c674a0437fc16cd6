// Welch's t between the first half of the lanes and the second, over many batches of lanes.
#pragma once

#include <algorithm>
#include <cmath>

#include "engine/leakage/slice.hpp"

namespace pqdse::leakage {

class Welch {
 public:
  void add(const std::array<uint32_t, kLanes>& samples) {
    if (count_ == 0) origin_ = samples[0];
    count_ += kLanes / 2.0;
    for (size_t half = 0; half < 2; ++half) {
      Powers sums = sums_[half];
      for (size_t lane = 0; lane < kLanes / 2; ++lane) {
        const double x = samples[half * kLanes / 2 + lane] - origin_, square = x * x;
        sums = {sums[0] + x, sums[1] + square, sums[2] + square * x, sums[3] + square * square};
      }
      sums_[half] = sums;
    }
  }

  // Order 1 compares the means, and order 2 the variances.
  double t(uint32_t order) const {
    std::array<double, 2> means{};
    double spread = 0;
    for (size_t half = 0; half < 2; ++half) {
      const auto [m1, m2, m3, m4] = std::array{sums_[half][0] / count_, sums_[half][1] / count_,
                                               sums_[half][2] / count_, sums_[half][3] / count_};
      const double variance = m2 - m1 * m1,
                   fourth = m4 - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * m1 * m1 * m1 * m1;
      means[half] = order == 1 ? m1 : variance;
      spread += order == 1 ? variance : fourth - variance * variance;
    }
    // Samples that never vary count as if one of them did, by one toggle.
    return (means[0] - means[1]) / std::sqrt(std::max(spread, 1 / count_) / count_);
  }

 private:
  using Powers = std::array<double, 4>;

  double count_ = 0;   // in each half
  double origin_ = 0;  // keeps the powers small
  std::array<Powers, 2> sums_ = {};
};

}  // namespace pqdse::leakage
