#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace ocelot::multicore {

// How many different values the named lanes of a warp hold.
inline std::uint64_t countDistinct(const std::uint64_t* values, std::uint32_t lanes) {
  constexpr unsigned kPlaceBits = 9;
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::array<std::uint8_t, 1U << kPlaceBits> holders;
  std::uint64_t count = 0;
  // Each lane claims its value's place. Those whose place went to another value try again, and no
  // branch depends on the data.
  while (lanes != 0) {
    const auto holderOf = [&](int lane) -> std::uint8_t& {
      return holders[values[lane] * kGoldenRatio >> (64 - kPlaceBits)];
    };
    for (std::uint32_t rest = lanes; rest != 0; rest &= rest - 1)
      holderOf(std::countr_zero(rest)) = std::countr_zero(rest);
    for (std::uint32_t rest = lanes; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      count += holderOf(lane) == lane ? 1 : 0;
      lanes ^= std::uint32_t{values[holderOf(lane)] == values[lane]} << lane;
    }
  }
  return count;
}

}  // namespace ocelot::multicore
