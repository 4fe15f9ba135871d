// A thread's variable must outlast recursion, and a probe that branches must not break up a call.
COUNTER(calls, at_exit);
GLOBAL_MEM(1);
unsigned long made;

ON_INSTRUCTION: CALL: { count(calls, 1); ++made; }
ON_INSTRUCTION: PARAM: {
  sharedMem[blockThreadId()] = ptxLine();
  if (leastActiveThreadInWarp()) atomicAdd(globalMem, 0, uniqueElementCount(sharedMem, 0));
}
ON_KERNEL_EXIT: { count(at_exit, made); }
