#pragma once

#include <string>
#include <string_view>

namespace ocelot::instrumentation {

struct FileLayout {
  std::string_view head;
  std::string_view separator;
  std::string_view tail;
};

// A list of entries that is whole after each one, so a program that crashes loses none. Several
// processes may add to it at once.
class GrowingFile {
 public:
  // Throws an Error.
  GrowingFile(std::string path, const FileLayout& layout, bool startsAnew);

  // Warns, once, if it cannot.
  void add(std::string_view entry);

 private:
  bool write(std::string_view entry, bool startsAnew) const;

  const std::string path_;
  const FileLayout layout_;
  bool hasFailed_ = false;
};

}  // namespace ocelot::instrumentation
