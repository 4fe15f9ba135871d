// Chooses among devices by how long the program's own launches take on each.
//
// After a stay on one device it tries the next, and remains there if the same launches are clearly
// quicker. A stay lasts many times what the last trial lost, which bounds the cost of trying.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>

namespace ocelot::executive {

// Not thread-safe.
class Balancer {
 public:
  // Launches with one key count as the same work: a kernel, its blocks, and their threads.
  using Key = std::tuple<const void*, std::uint64_t, std::uint64_t>;

  explicit Balancer(std::size_t devices) : devices_(devices) {}

  // Where the next launch should run. The first device is 0.
  std::size_t wanted() const { return wanted_; }
  void launched(const Key& key, double seconds);
  // The time that a move took, whether or not it succeeded.
  void spent(double seconds) { lost_ += seconds; }
  // The program could not go where it was wanted, and is on that device.
  void staysOn(std::size_t device);

 private:
  void settleOn(std::size_t device);

  const std::size_t devices_;
  std::size_t home_ = 0;
  std::size_t wanted_ = 0;
  std::size_t tried_ = 0;
  std::map<Key, double> atHome_;  // Recent seconds.
  double elapsed_ = 0;            // Of this stay or trial.
  double lost_ = 0;
  double compared_ = 0;  // In this trial, of the launches that are known at home.
  double expected_ = 0;
};

}  // namespace ocelot::executive
