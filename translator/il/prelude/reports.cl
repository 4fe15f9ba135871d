// The words of `reports`, which the host reads after the launch.
enum {
  ReportFailure,
  ReportLine,
  ReportStartedBlocks,
  ReportCapacity,
  ReportUsed,
  ReportLost,
  ReportPatience,
  ReportPadding,
  ReportRecords
};

static void fail(global uint* reports, uint failure, uint line) {
  if (atomic_cmpxchg(reports + ReportFailure, FailureNone, failure) == FailureNone)
    reports[ReportLine] = line;
}

typedef struct {
  global uchar* memory;
  ulong origin;
  local uchar* shared;
 private
  uchar* frame;
} Spaces;
#define SPACES \
  (Spaces) { memory, origin, (local uchar*)shared, (private uchar*)frame }

// At a generic address, whose top byte names a window.
static uchar byte_at(Spaces spaces, ulong address) {
  if (address >> 56 == 0x10) return spaces.shared[(uint)address];
  if (address >> 56 == 0x20) return spaces.frame[(uint)address];
  return spaces.memory[(long)(address - spaces.origin)];
}

// Each record is written twice: first with no room, to measure it.
typedef struct {
  global uchar* bytes;
  uint room;
  uint end;
} Record;

static void put(Record* record, uint at, ulong value, uint bytes) {
  for (uint i = 0; i < bytes && at + i < record->room; ++i) record->bytes[at + i] = value >> 8 * i;
}

// Returns the offset of the copy.
static uint put_text(Record* record, Spaces spaces, ulong text, uint limit) {
  if (text == 0) return 0;
  const uint start = record->end;
  for (uint i = 0; i < limit && byte_at(spaces, text + i) != 0; ++i)
    put(record, record->end++, byte_at(spaces, text + i), 1);
  put(record, record->end++, 0, 1);
  return start;
}

static void find_room(Record* record, global uint* reports) {
  const uint size = (record->end + 7) & ~7u, capacity = reports[ReportCapacity];
  const bool mayFit = size <= capacity && atomic_or(reports + ReportUsed, 0) < capacity;
  const uint start = mayFit ? atomic_add(reports + ReportUsed, size) : capacity;
  if (start < capacity) {
    record->bytes = (global uchar*)(reports + ReportRecords) + start;
    record->room = size <= capacity - start ? size : 0;
    *(global uint*)record->bytes = record->room;
  }
  if (record->room == 0) atomic_inc(reports + ReportLost);
}

static bool is_among(uchar letter, constant char* letters) {
  while (*letters != 0 && *letters != letter) ++letters;
  return *letters != 0;
}

// Copies the arguments that the format names, and returns how many there are.
static uint put_arguments(Record* record, Spaces spaces, ulong format, ulong arguments) {
  uint count = 0, at = 0, size = 0, precision = 0;
  bool converts = false;
  for (uchar letter; (letter = byte_at(spaces, format)) != 0; ++format) {
    if (!converts) {
      converts = letter == '%';
      size = 4;
      precision = UINT_MAX;
      continue;
    }
    if (letter == '.') precision = 0;
    if (letter >= '0' && letter <= '9' && precision != UINT_MAX)
      precision = 10 * precision + letter - '0';
    if (is_among(letter, "lzjt")) size = 8;
    converts = is_among(letter, "#0123456789- +.*hlzjt");
    if (!is_among(letter, "*cdiouxXaAeEfFgGps")) continue;
    const uint bytes = is_among(letter, "*c") ? 4 : is_among(letter, "diouxX") ? size : 8;
    at = (at + bytes - 1) & ~(bytes - 1);
    ulong value = 0;
    for (uint i = 0; i < bytes; ++i) value |= (ulong)byte_at(spaces, arguments + at + i) << 8 * i;
    if (letter == '*' && precision == 0) precision = value;
    if (letter == 's') value = put_text(record, spaces, value, precision);
    put(record, 8 + at, value, bytes);
    at += bytes;
    ++count;
  }
  return count;
}

static uint print(global uint* reports, Spaces spaces, ulong format, ulong arguments) {
  if (format == 0) return UINT_MAX;
  Record record = {0, 0, 0};
  const uint count = put_arguments(&record, spaces, format, arguments);
  put_text(&record, spaces, format, UINT_MAX);
  record.end += 8 + 8 * count;
  find_room(&record, reports);
  record.end = 8 + 8 * count;
  put_arguments(&record, spaces, format, arguments);
  put(&record, 4, put_text(&record, spaces, format, UINT_MAX), 4);
  return count;
}

static void report_assertion(global uint* reports, Spaces spaces, uint3 block, uint3 thread,
                             ulong text, ulong file, uint line, ulong function, ulong letter_size) {
  const ulong words[] = {text,    file,    line,     function, block.x,
                         block.y, block.z, thread.x, thread.y, thread.z};
  Record record = {0, 0, 0};
  for (uint pass = 0; pass < 2; ++pass) {
    if (pass == 1) find_room(&record, reports);
    record.end = 8 + sizeof words;
    put(&record, 4, 0, 4);
    for (uint i = 0; i < 10; ++i)
      put(&record, 8 + 8 * i,
          i < 4 && i != 2 ? put_text(&record, spaces, words[i], UINT_MAX) : words[i], 8);
  }
}
