// All that the library asks of Ocelot's runtime. Work goes to one stream, so it runs in order.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "ocelot/dim3.h"

namespace ocelot::executive {
class Program;
}

namespace pvtol::detail {

using ocelot::Dim3;

// Memory that kernels can reach. Work that is under way keeps it a little longer than this object.
class Storage {
 public:
  explicit Storage(std::uint64_t bytes);
  Storage(void* usersMemory, std::uint64_t bytes);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  std::uint64_t address() const { return address_; }

 private:
  std::uint64_t address_ = 0;
  std::uint64_t registered_ = 0;  // The host's address of the user's memory.
};

void copyToDevice(std::uint64_t to, const void* from, std::uint64_t bytes);
void copyFromDevice(void* to, std::uint64_t from, std::uint64_t bytes);
void clear(std::uint64_t address, std::uint64_t bytes);

// The most that a block may ask for.
std::uint64_t sharedCapacity();

struct Geometry {
  Dim3 grid;
  Dim3 block;
  std::uint32_t sharedBytes = 0;
};

// A kernel in PTX. The device compiles it at its first launch.
class Code {
 public:
  using Bytes = std::span<const std::byte>;

  Code(std::string ptx, std::string entry);
  ~Code();
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;

  const std::string& name() const { return entry_; }
  // Throws unless the text has the kernel.
  void validate() const;
  void launch(const Geometry& geometry, std::span<const Bytes> arguments) const;

 private:
  std::shared_ptr<ocelot::executive::Program> program_;
  std::string entry_;
};

std::uint64_t launchCount();

}  // namespace pvtol::detail
