COUNTER(branches, divergent);
RATIO(divergence, divergent, branches);

ON_INSTRUCTION: CONDITIONAL_BRANCH: {
  countWarp(branches, 1);
  countWarp(divergent, divergentWarp());
}
