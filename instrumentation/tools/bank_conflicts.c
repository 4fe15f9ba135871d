// Shared memory has 32 banks of 4-byte words. A warp is served 128 bytes at a time, so wide accesses
// go by halves or quarters. Each such part takes a pass for each different word in its fullest bank.
COUNTER(conflicts, requests, passes);
RATIO(passes_per_request, passes, requests);

ON_INSTRUCTION: MEM_READ: MEM_WRITE: ATOMIC: SHARED: GENERIC: {
  if (getPredicateValue() & accessesShared()) {
    const unsigned long words = (accessBytes() + 3) / 4;
    const unsigned long part = laneId() * words / 32;
    const unsigned long word = (unsigned)accessAddress() / 4;
    const unsigned long sameWord = lanesWith(part << 32 | word);
    const unsigned long firsts = ballot((sameWord & lanesBelow()) == 0);
    const unsigned long earlier = (sameWord & -sameWord) - 1;
    const unsigned long turn = popcount(lanesWith(part << 32 | word % 32) & firsts & earlier);
    const unsigned long leadsPass = (lanesWith(part << 32 | turn) & lanesBelow()) == 0;
    count(conflicts, leadsPass & (turn != 0));
    countWarp(requests, 1);
    count(passes, leadsPass);
  }
}
