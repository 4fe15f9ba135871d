// The share of a warp's lanes that are present, over all instructions.
COUNTER(active_lanes, possible_lanes);
RATIO(activity_factor, active_lanes, possible_lanes);

ON_BASIC_BLOCK_ENTRY: {
  count(active_lanes, basicBlockInstructionCount());
  countWarp(possible_lanes, 32 * basicBlockInstructionCount());
}
