// From the start of each warp's first thread to its exit.
COUNTER(cycles, warps);
RATIO(cycles_per_warp, cycles, warps);

unsigned long start = clockCounter();

ON_KERNEL_EXIT: {
  if (laneId() == 0) {
    count(cycles, clockCounter() - start);
    count(warps, 1);
  }
}
