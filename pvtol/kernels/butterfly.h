// Short Fourier transforms, written out in registers.
#pragma once

#include <vector>

#include "pvtol/codegen/number.h"

namespace pvtol::detail {

// exp(-2 pi i k / n), exact on the axes.
std::complex<double> rootOfUnity(std::int64_t k, std::int64_t n);

// Of any length, and not scaled.
std::vector<Number> butterfly(std::vector<Number> values, bool isInverse);

}  // namespace pvtol::detail
