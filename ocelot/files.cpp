#include "ocelot/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "ocelot/diagnostics.h"

namespace ocelot {

std::string readFile(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  std::string bytes;
  std::array<char, 16384> buffer;
  while (file && !std::feof(file.get()) && !std::ferror(file.get()))
    bytes.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
  if (!file || std::ferror(file.get())) {
    const std::string cause = std::strerror(errno);
    throw Error(ErrorKind::System, {path}, "cannot read the file: " + cause);
  }
  return bytes;
}

bool writeNewFile(const std::filesystem::path& path, std::string_view bytes) {
  std::string draft = path.native() + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      descriptor < 0 ? nullptr : fdopen(descriptor, "wb"), std::fclose);
  const bool isWritten = file &&
                         std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                         std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
                         link(draft.c_str(), path.c_str()) == 0;
  const int error = errno;
  if (file) unlink(draft.c_str());
  if (isWritten || error == EEXIST) return isWritten;
  throw Error(ErrorKind::System, {path},
              std::string("cannot write the file: ") + std::strerror(error));
}

std::filesystem::path userDirectory(const char* variable, const char* inHome) {
  const auto absolute = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && value[0] == '/' ? std::filesystem::path(value)
                                               : std::filesystem::path();
  };
  if (const auto base = absolute(variable); !base.empty()) return base / "ocelot";
  const auto home = absolute("HOME");
  return home.empty() ? home : home / inHome / "ocelot";
}

}  // namespace ocelot
