// A request is a warp's access to global memory, which moves whole sectors of 32 bytes.
COUNTER(sectors, requests, requested_bytes);
RATIO(sectors_per_request, sectors, requests);
RATIO(efficiency, requested_bytes, sectors, 32);

ON_INSTRUCTION: MEM_READ: MEM_WRITE: ATOMIC: ASYNC_COPY: GLOBAL: GENERIC: {
  if (getPredicateValue() & accessesGlobal()) {
    countDistinct(sectors, accessAddress() / 32);
    countWarp(requests, 1);
    count(requested_bytes, accessBytes());
  }
}
