// The functions of <cmath> on F32 and F64, within a few units in the last place. PTX has only
// coarse approximations, and none for doubles.
#pragma once

#include "pvtol/codegen/writer.h"

namespace pvtol::detail {

Value copysign(const Value& magnitude, const Value& sign);
Value round(const Value& x);
Value fmod(const Value& x, const Value& y);
Value hypot(const Value& x, const Value& y);

Value exp(const Value& x);
Value expm1(const Value& x);
Value log(const Value& x);
Value log1p(const Value& x);
Value pow(const Value& x, const Value& y);
Value sinh(const Value& x);
Value cosh(const Value& x);
Value tanh(const Value& x);

struct SineAndCosine {
  Value sine;
  Value cosine;
};
SineAndCosine sincos(const Value& x);
Value atan2(const Value& y, const Value& x);

}  // namespace pvtol::detail
