// The constants of Fourier transforms. They are computed on the host at first use, and the latest
// stay on the device.
#pragma once

#include "pvtol/array.h"

namespace pvtol::detail {

// For a pass that joins `radix` transforms of length `done`: the real numbers [r - 1][part][k] that
// make up exp(-2 pi i r k / (done * radix)), for 0 < r < radix and k < done.
Array twiddleTable(Element real, std::int64_t done, int radix);

// exp(-pi i k^2 / n) for -n < k < n, modulo the length, with zeros between.
Array chirpTable(Element complex, std::int64_t n, std::int64_t length);

}  // namespace pvtol::detail
