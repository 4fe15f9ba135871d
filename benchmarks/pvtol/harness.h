// Timing, and the table that it goes into.
#pragma once

#include <pvtol/pvtol.h>

#include <complex>
#include <functional>
#include <random>
#include <string>
#include <vector>

using cf = std::complex<float>;
using Work = std::function<void()>;

std::string named(const char* work, std::initializer_list<std::size_t> sizes);
// Whether the command line asks for the row.
bool isWanted(const std::string& name);

// The best of the runs in half a second, after one that compiles. `prepare` is not timed.
double secondsOf(const Work& work, const Work& prepare = [] {});

// For work on OpenMP's threads. They are held to a core each, since two that spin on one core take
// milliseconds to meet. Binding them from the start would confine the device's workers too.
double secondsOfTeam(const Work& work);

// Ends the program if the results differ. `amount` is in billions of `unit`, for one run.
void report(const std::string& name, double amount, const char* unit, double seconds,
            const char* peer, double peerSeconds, bool resultsAgree);

void* allocateHuge(std::size_t bytes);

// In huge pages, as the device's memory is, so that peers have the same advantage.
template <class T>
struct HugePages {
  using value_type = T;

  T* allocate(std::size_t count) { return static_cast<T*>(allocateHuge(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
  bool operator==(const HugePages&) const = default;
};

template <class T>
using Host = std::vector<T, HugePages<T>>;

// Fills the view with random values, and returns them.
template <class V, class T = typename V::value_type>
Host<T> randomize(V& view) {
  static std::mt19937 engine(1);
  std::uniform_real_distribution<float> unit(-1, 1);
  Host<T> values(view.size());
  for (T& value : values) {
    if constexpr (std::is_integral_v<T>)
      value = engine();
    else if constexpr (std::is_same_v<T, cf>)
      value = {unit(engine), unit(engine)};
    else
      value = unit(engine);
  }
  view.copy_from(values);
  return values;
}

// Integers exactly, and other numbers within rounding.
template <class V, class T>
bool agrees(const V& view, const Host<T>& expected) {
  const std::vector<T> actual = view.to_vector();
  if constexpr (std::is_integral_v<T>) {
    return std::ranges::equal(actual, expected);
  } else {
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      error += std::norm(actual[i] - expected[i]);
      size += std::norm(expected[i]);
    }
    return error <= 1e-10 * size;
  }
}

void timeStreams();
void timeKernels();
