#include "instrumentation/reports/growing_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "ocelot/diagnostics.h"

namespace ocelot::instrumentation {
namespace {

bool writeAt(int file, off_t offset, std::string_view text) {
  errno = ENOSPC;  // What a short write means.
  return pwrite(file, text.data(), text.size(), offset) == std::ssize(text);
}

}  // namespace

GrowingFile::GrowingFile(std::string path, const FileLayout& layout, bool startsAnew)
    : path_(std::filesystem::absolute(std::move(path))), layout_(layout) {
  if (!write({}, startsAnew))
    throw Error(ErrorKind::System, {path_},
                fmt::format("cannot write the report: {}", strerror(errno)));
}

void GrowingFile::add(std::string_view entry) {
  if (hasFailed_ || write(entry, false)) return;
  hasFailed_ = true;
  reportWarning(locate({path_}, fmt::format("the report ends here: {}", strerror(errno))));
}

// It is opened each time: a program may close descriptors, and a forked child would share the lock.
bool GrowingFile::write(std::string_view entry, bool startsAnew) const {
  const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return false;
  const off_t emptySize = layout_.head.size() + layout_.tail.size();
  bool isWritten = flock(file, LOCK_EX) == 0 && (!startsAnew || ftruncate(file, 0) == 0);
  const off_t size = std::max(lseek(file, 0, SEEK_END), off_t{0});
  if (isWritten && size < emptySize) {
    isWritten = writeAt(file, 0, fmt::format("{}{}{}", layout_.head, entry, layout_.tail));
  } else if (isWritten && !entry.empty()) {
    const off_t end = size - std::ssize(layout_.tail);
    isWritten = writeAt(
        file, end,
        fmt::format("{}{}{}", size == emptySize ? "" : layout_.separator, entry, layout_.tail));
    if (const int cause = errno;
        !isWritten && ftruncate(file, size) == 0 && writeAt(file, end, layout_.tail))
      errno = cause;
  }
  const int cause = errno;
  close(file);
  errno = cause;
  return isWritten;
}

}  // namespace ocelot::instrumentation
