SITE_COUNTER(thread_executions, warp_executions);

ON_BASIC_BLOCK_ENTRY: {
  count(thread_executions, 1);
  countWarp(warp_executions, 1);
}
