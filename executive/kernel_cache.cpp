#include "executive/kernel_cache.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "ocelot/files.h"

namespace ocelot::executive {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".kernel";
constexpr std::size_t kChecksumDigits = 16;
// The size is looked at with a process's first store, and then after each such part of the limit.
constexpr std::uint64_t kLooksPerLimit = 16;

struct Entry {
  fs::file_time_type used;
  std::uint64_t bytes = 0;
  fs::path path;
};

// With the key, so that a file under another's name does not pass.
std::string checksumOf(std::string_view key, std::string_view code) {
  const std::hash<std::string_view> hash;
  return fmt::format("{:0{}x}", hash(key) ^ hash(code), kChecksumDigits);
}

// Those that a killed process left half written too. Files may vanish meanwhile.
std::vector<Entry> entriesOf(const fs::path& directory) {
  std::vector<Entry> entries;
  std::error_code failure;
  for (fs::directory_iterator file(directory, failure); file != fs::end(file);
       file.increment(failure)) {
    std::error_code gone;
    Entry entry{file->last_write_time(gone), file->file_size(gone), file->path()};
    if (!gone && entry.path.extension() == kExtension) entries.push_back(std::move(entry));
  }
  return entries;
}

std::string keyOf(const std::string& origin) {
  return fmt::format("{:016x}", std::hash<std::string>()(origin));
}

}  // namespace

fs::path KernelCache::usersDirectory() { return userDirectory("XDG_CACHE_HOME", ".cache"); }

// Whoever can write an entry can run code as this user.
bool KernelCache::isPrivate() const {
  struct stat status = {};
  return limitBytes_ != 0 && stat(directory_.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::optional<std::string> KernelCache::find(const std::string& key) const {
  if (!isPrivate()) return std::nullopt;
  const fs::path path = directory_ / fmt::format("{}{}", key, kExtension);
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string_view entry = contents.view();
  const std::string_view code = entry.substr(std::min(kChecksumDigits, entry.size()));
  if (!entry.starts_with(checksumOf(key, code))) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return std::string(code);
}

void KernelCache::store(const std::string& key, std::string_view code) {
  if (directory_.empty() || code.size() >= limitBytes_) return;
  std::error_code ignored;
  fs::create_directories(directory_.parent_path(), ignored);
  mkdir(directory_.c_str(), S_IRWXU);
  if (!isPrivate()) return;

  const fs::path draft = directory_ / fmt::format("{}-{}{}", key, gettid(), kExtension);
  std::ofstream(draft, std::ios::binary) << checksumOf(key, code) << code;
  fs::rename(draft, directory_ / fmt::format("{}{}", key, kExtension), ignored);

  const std::uint64_t interval = limitBytes_ / kLooksPerLimit + 1;
  const std::uint64_t before = storedBytes_.fetch_add(code.size());
  if (before == 0 || before / interval != (before + code.size()) / interval)
    shrinkTo(limitBytes_ - interval);
}

std::optional<std::string> KernelCache::findMadeFrom(const std::string& origin) const {
  const std::optional<std::string> entry = find(keyOf(origin));
  if (!entry || !entry->starts_with(origin + '\0')) return std::nullopt;
  return entry->substr(origin.size() + 1);
}

void KernelCache::storeMadeFrom(const std::string& origin, std::string_view code) {
  store(keyOf(origin), (origin + '\0').append(code));
}

KernelCache::Usage KernelCache::usage() const {
  Usage usage;
  for (const Entry& entry : entriesOf(directory_)) {
    ++usage.entries;
    usage.bytes += entry.bytes;
  }
  return usage;
}

void KernelCache::shrinkTo(std::uint64_t bytes) const {
  std::vector<Entry> entries = entriesOf(directory_);
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uint64_t kept = 0;
  std::error_code ignored;
  for (const Entry& entry : entries) {
    kept += entry.bytes;
    if (kept > bytes || bytes == 0) fs::remove(entry.path, ignored);
  }
}

}  // namespace ocelot::executive
