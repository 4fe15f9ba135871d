#include "executive/switching/balancer.h"

#include <gmock/gmock.h>

#include <array>

namespace ocelot::executive {
namespace {

struct Simulation {
  // Returns how long the launches take in all.
  double run(int launches, std::array<double, 3> seconds) {
    double total = 0;
    for (; launches != 0; --launches) {
      if (std::exchange(current, balancer.wanted()) != balancer.wanted()) {
        balancer.spent(kMoveSeconds);
        total += kMoveSeconds;
      }
      balancer.launched({this, 1, 1}, seconds[current]);
      total += seconds[current];
    }
    return total;
  }

  static constexpr double kMoveSeconds = 0.2;
  Balancer balancer{3};
  std::size_t current = 0;
};

TEST(Balancer, TrialsCostLittleWhereTheFirstDeviceIsBest) {
  EXPECT_LT(Simulation().run(100000, {0.01, 1, 0.011}), 1.06 * 1000);
}

TEST(Balancer, FindsTheFastestAndLeavesItUnderLoad) {
  Simulation simulation;
  EXPECT_LT(simulation.run(100000, {0.1, 0.05, 0.01}), 1.1 * 1000);
  EXPECT_LT(simulation.run(100000, {0.1, 0.05, 0.2}), 1.1 * 5000);
}

TEST(Balancer, StaysWhereAMoveFails) {
  Balancer balancer(2);
  balancer.launched({}, 1);
  ASSERT_EQ(balancer.wanted(), 1);
  balancer.staysOn(0);
  balancer.launched({}, 1);
  EXPECT_EQ(balancer.wanted(), 0);
}

}  // namespace
}  // namespace ocelot::executive
