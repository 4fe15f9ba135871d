COUNTER(barriers);

ON_INSTRUCTION: BLOCK_BARRIER: {
  if (getPredicateValue()) countWarp(barriers, 1);
}
