// An instruction counts whether or not its guard holds.
COUNTER(thread_instructions, warp_instructions);

ON_BASIC_BLOCK_ENTRY: {
  count(thread_instructions, basicBlockInstructionCount());
  countWarp(warp_instructions, basicBlockInstructionCount());
}
