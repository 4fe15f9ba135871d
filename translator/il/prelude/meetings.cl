// What a thread wants. The result of a collective replaces its key.
typedef struct {
  ulong value;
  uint key;
  uint wish;
} Seat;
#define PLACE (local Seat*)seats, thread, ntid.x* ntid.y* ntid.z

#define FOR_EACH_LANE(lane, lanes) \
  for (uint rest = (lanes), lane; lane = 31 - clz(rest), rest != 0; rest ^= 1u << lane)

static uint lanes_in_warp(uint thread, uint threads) {
  return UINT_MAX >> (32 - min(32u, threads - (thread & ~31u)));
}

// For the lane that brought `own`. A lane outside the party gives zeros.
static uint result_of(uint wish, local Seat* warp, uint party, ulong own) {
  if (wish == WishConverge) return party;
  if (wish == WishShuffle) {
    const uint lane = own >> 32 & 31;
    return party >> lane & 1 ? warp[lane].value : 0;
  }
  const uint flip = wish == WishSignedMin || wish == WishSignedMax ? 0x80000000 : 0;
  uint total = wish == WishAnd || wish == WishMin || wish == WishSignedMin ? UINT_MAX : 0;
  FOR_EACH_LANE(lane, party) {
    const uint value = (uint)warp[lane].value ^ flip;
    total = wish == WishMatch    ? total | (uint)(warp[lane].value == own) << lane
            : wish == WishBallot ? total | value << lane
            : wish == WishAdd    ? total + value
            : wish == WishAnd    ? total & value
            : wish == WishOr     ? total | value
            : wish == WishXor    ? total ^ value
            : wish == WishMin || wish == WishSignedMin ? min(total, value)
                                                       : max(total, value);
  }
  return total ^ flip;
}

// A collective that the whole block reaches together.
static uint exchange(local Seat* seats, uint thread, uint threads, uint wish, uint key,
                     ulong value) {
  seats[thread].value = value;
  barrier(ALL_MEMORY);
  const uint party = lanes_in_warp(thread, threads) & (wish == WishConverge ? UINT_MAX : key);
  const uint result = result_of(wish, seats + (thread & ~31u), party, value);
  barrier(ALL_MEMORY);
  return result;
}

enum { Spins = 1, Works = 2 };

// The first four are sets of lanes.
typedef struct {
  uint living, released;
  uint counted;  // They wait at a barrier that knows of them.
  uint passed;   // They leave one.
  uint arrival;  // The key of the barrier that the warp has just reached, or UINT_MAX.
  uint votes;
  uint activity;  // Spins, Works.
} Warp;

typedef struct {
  uint arrived, expected;  // Numbers of warps. None expected means all that live.
  uint waiting;            // A set of warps.
  uint votes;
} Barrier;

typedef struct {
  Warp warps[32];
  Barrier barriers[16];
  uint living_threads;
  uint idle_rounds;
  uint has_ended;
  uint block;
} Table;

static void set_table(local Table* table, uint thread) {
  if (thread % 32 == 0) table->warps[thread / 32].counted = 0;
  if (thread != 0) return;
  table->living_threads = table->idle_rounds = 0;
  for (uint i = 0; i < 16; ++i) table->barriers[i] = (Barrier){0, 0, 0, 0};
}

// A block may wait for earlier ones, so each takes its number only once it runs.
static uint3 take_next_block(local Table* table, uint thread, uint3 grid, global uint* reports) {
  if (thread == 0) table->block = atomic_inc(reports + ReportStartedBlocks);
  barrier(ALL_MEMORY);
  const uint block = table->block;
  return (uint3)(block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y);
}

// Completes those of the `waiting` lanes' collectives that lack no living member.
static uint complete_collectives(local Seat* seats, uint waiting, uint living) {
  uint released = 0;
  while (waiting != 0) {
    const Seat first = seats[31 - clz(waiting)];
    uint party = 0;
    FOR_EACH_LANE(lane, waiting)
    party |= (uint)(seats[lane].wish == first.wish & seats[lane].key == first.key) << lane;
    waiting &= ~party;
    const uint members = first.wish == WishConverge ? party : first.key;
    if ((members & living & ~party) != 0) continue;
    const bool differs = first.wish == WishShuffle || first.wish == WishMatch;
    const uint common = result_of(first.wish, seats, party & members, first.value);
    FOR_EACH_LANE(lane, party)
    seats[lane].key =
        differs ? result_of(first.wish, seats, party & members, seats[lane].value) : common;
    released |= party;
  }
  return released;
}

NOT_INLINED static void serve_warp(local Seat* seats, uint lanes, local Warp* warp) {
  uint living = 0, spinning = 0, syncing = 0, arriving = 0, converging = 0, collecting = 0;
  uint idle = 0, votes = 0, earliest = UINT_MAX, key = 0, numbers = 0;
  FOR_EACH_LANE(lane, lanes) {
    const Seat seat = seats[lane];
    const uint bit = 1u << lane;
    if (seat.wish != WishExit) living |= bit;
    if (seat.wish == WishYield) spinning |= bit;
    if (seat.wish == WishYield && seat.value != 0) idle |= bit;
    if (seat.wish == WishSync) syncing |= bit;
    if (seat.wish > WishConverge) collecting |= bit;
    if (seat.wish == WishConverge) {
      converging |= bit;
      earliest = min(earliest, seat.key);
    }
    if (seat.wish == WishSync || seat.wish == WishArrive) {
      arriving |= bit;
      votes += (uint)seat.value;
      key = seat.key;
      numbers |= 1u << key % 16;
    }
  }
  uint released = spinning | complete_collectives(seats, collecting, living);
  // Those furthest behind go first, so that lanes come together. A spin must not hold up the rest.
  if (spinning == 0) FOR_EACH_LANE(lane, converging)
  if (released != 0 || seats[lane].key != earliest) converging ^= 1u << lane;
  released |= complete_collectives(seats, converging, living);

  const bool arrives = warp->counted == 0 && arriving == living && popcount(numbers) == 1;
  if (arrives) {
    warp->counted = syncing;
    released |= arriving & ~syncing;
  }
  warp->living = living;
  warp->activity = (spinning != 0 ? Spins : 0) | ((released & ~idle) != 0 ? Works : 0);
  warp->released = released;
  warp->passed = 0;
  warp->arrival = arrives ? key : UINT_MAX;
  warp->votes = votes;
}

static void complete_if_due(local Table* table, local Barrier* meeting, uint living) {
  if (meeting->expected != 0 ? meeting->arrived < meeting->expected
                             : meeting->arrived == 0 || (living & ~meeting->waiting) != 0)
    return;
  FOR_EACH_LANE(index, meeting->waiting) {
    local Warp* warp = &table->warps[index];
    warp->passed = warp->counted;
    warp->counted = 0;
    warp->votes = meeting->votes;
  }
  *meeting = (Barrier){0, 0, 0, 0};
}

NOT_INLINED static void serve_block(local Table* table, uint warps, global uint* reports) {
  uint living = 0, activity = 0, moves = 0, living_threads = 0;
  for (uint i = 0; i < warps; ++i) living |= (uint)(table->warps[i].living != 0) << i;
  for (uint i = 0; i < warps; ++i) {
    const Warp warp = table->warps[i];
    if (warp.arrival == UINT_MAX) continue;
    local Barrier* meeting = &table->barriers[warp.arrival % 16];
    meeting->arrived += 1;
    meeting->expected = warp.arrival / 256 / 32;
    meeting->waiting |= (uint)(warp.counted != 0) << i;
    meeting->votes += warp.votes;
    complete_if_due(table, meeting, living);
  }
  for (uint i = 0; i < 16; ++i) complete_if_due(table, &table->barriers[i], living);
  for (uint i = 0; i < warps; ++i) {
    living_threads += popcount(table->warps[i].living);
    activity |= table->warps[i].activity | (table->warps[i].passed != 0 ? Works : 0);
    moves |= table->warps[i].released | table->warps[i].passed;
  }
  if (living != 0 && moves == 0) fail(reports, FailureDeadlock, 0);
  table->idle_rounds = activity == Spins ? table->idle_rounds + 1 : 0;
  if (table->idle_rounds > reports[ReportPatience]) fail(reports, FailureEndlessWait, 0);
  // A thread that fails exits, and must let none pass a barrier. Nor may a spin's end ever come.
  const bool may_have_failed = (activity & Spins) != 0 || living_threads != table->living_threads;
  table->living_threads = living_threads;
  table->has_ended = moves == 0 || (may_have_failed && atomic_or(reports + ReportFailure, 0) != 0);
}

// The upper half of the answer says: 0, go on; 1, wait; 2, the block has ended.
static ulong meet(local Seat* seats, uint thread, uint threads, local Table* table,
                  global uint* reports, uint wish, uint key, ulong value) {
  local Warp* warp = &table->warps[thread / 32];
  if (wish != WishSame) seats[thread] = (Seat){value, key, wish};
  barrier(ALL_MEMORY);
  if (thread % 32 == 0) serve_warp(seats + thread, lanes_in_warp(thread, threads), warp);
  barrier(ALL_MEMORY);
  if (thread == 0) serve_block(table, (threads + 31) / 32, reports);
  barrier(ALL_MEMORY);
  const uint bit = 1u << thread % 32;
  return table->has_ended       ? 2ul << 32
         : warp->passed & bit   ? warp->votes
         : warp->released & bit ? seats[thread].key
                                : 1ul << 32;
}
