// ocelot run --instrument examples/lynx/atomics.c ./app
// How often the lanes of a warp fight over one address.
COUNTER(atomics, addresses);
RATIO(lanes_per_address, atomics, addresses);

ON_INSTRUCTION: ATOMIC: {
  if (getPredicateValue()) {
    count(atomics, 1);
    countDistinct(addresses, accessAddress());
  }
}
