// Compiled code that outlives its process. Nothing in it is precious: whatever goes wrong, the
// kernel is simply compiled again.
//
// An entry is a file named by its key, which holds a checksum and the code. It is written under
// another name and then renamed, so that other processes, and a crash, see all of it or none.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ocelot::executive {

class KernelCache {
 public:
  struct Usage {
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
  };

  // Under XDG_CACHE_HOME, or ~/.cache. Empty for a user who has neither.
  static std::filesystem::path usersDirectory();

  // A limit of 0 turns the cache off.
  KernelCache(std::filesystem::path directory, std::uint64_t limitBytes)
      : directory_(std::move(directory)), limitBytes_(limitBytes) {}

  bool isOn() const { return limitBytes_ != 0; }

  // A key is hexadecimal digits. Every method may be called from any thread.
  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, std::string_view code);

  // For an entry that starts with all that it was made from, so that its key need not be unique.
  std::optional<std::string> findMadeFrom(const std::string& origin) const;
  void storeMadeFrom(const std::string& origin, std::string_view code);

  Usage usage() const;
  // Removes the entries that were used longest ago until at most that many bytes are left.
  void shrinkTo(std::uint64_t bytes) const;

 private:
  bool isPrivate() const;

  const std::filesystem::path directory_;
  const std::uint64_t limitBytes_;
  std::atomic<std::uint64_t> storedBytes_ = 0;
};

}  // namespace ocelot::executive
