#include <pvtol/pvtol.h>

#include <cstdio>

int main() {
  const int n = 1001, pulses = 5, ranges = 48;
  const std::vector<float> host_values(n, 3);

  using cf = std::complex<float>;
  pvtol::Vector<float> a(n), b(n), c(n), d(n);
  b.copy_from(host_values);
  c = 2;
  d.put(7, 1);
  a = b * c + 2.0f * d;
  float total = pvtol::sumval(a * a);
  pvtol::Vector<cf> weights(ranges);
  pvtol::Matrix<cf> in(pulses, ranges), out(pulses, ranges);
  weights = cf(0, 2);
  in.put(4, 9, 1);
  out = pvtol::ifftm(pvtol::vmmul(weights, pvtol::fftm(in)));
  pvtol::Equation step(a, b * c + d);
  step();
  pvtol::synchronize();

  std::printf("%g %.3f %g\n", total, out.get(4, 9).imag(), a.to_vector()[7]);
}
