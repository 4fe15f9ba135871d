#include "executive/mirror.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace ocelot::executive {
namespace {

constexpr std::size_t kPieceBytes = 1 << 20;
constexpr std::size_t kLineBytes = 256;

}  // namespace

void Mirror::send(const Writer& write) {
  const bool isFirst = onDevice_.empty();
  onDevice_.resize(host_.size());
  for (std::size_t at = 0; at < host_.size(); at += kPieceBytes) {
    const std::size_t bytes = std::min(kPieceBytes, host_.size() - at);
    if (!isFirst && std::memcmp(&host_[at], &onDevice_[at], bytes) == 0) continue;
    std::memcpy(&onDevice_[at], &host_[at], bytes);
    write(offset_ + at, {&onDevice_[at], bytes});
  }
}

// In one step, since the host may be at work on the same place.
template <class Unit>
bool Mirror::merge(std::size_t at, const std::byte* fetched) {
  Unit sent = 0;
  Unit changed = 0;
  std::memcpy(&sent, &onDevice_[at], sizeof sent);
  std::memcpy(&changed, fetched, sizeof changed);
  if (changed == sent) return true;
  std::memcpy(&onDevice_[at], fetched, sizeof changed);
  return std::atomic_ref(reinterpret_cast<Unit&>(host_[at])).compare_exchange_strong(sent, changed);
}

const std::byte* Mirror::mergeLine(std::size_t at, std::span<const std::byte> line,
                                   bool hadAtomics) {
  std::byte* sent = &onDevice_[at];
  if (std::memcmp(line.data(), sent, line.size()) == 0) return nullptr;
  // Without atomics, the host has no business with the bytes that the kernel has changed.
  if (!hadAtomics && std::memcmp(&host_[at], sent, line.size()) == 0) {
    for (std::size_t i = 0; i < line.size(); ++i)
      if (line[i] != sent[i]) host_[at + i] = sent[i] = line[i];
    return nullptr;
  }
  for (std::size_t i = 0; i < line.size();) {
    const bool isWord = hadAtomics && (offset_ + at + i) % 4 == 0 && i + 4 <= line.size();
    if (!(isWord ? merge<std::uint32_t>(at + i, &line[i]) : merge<std::uint8_t>(at + i, &line[i])))
      return &host_[at + i];
    i += isWord ? 4 : 1;
  }
  return nullptr;
}

const std::byte* Mirror::fetch(const Reader& read, bool hadAtomics, std::size_t first,
                               std::size_t bytes) {
  std::vector<std::byte> piece;
  for (std::size_t at = first; at < first + bytes; at += kPieceBytes) {
    piece.resize(std::min(kPieceBytes, first + bytes - at));
    read(piece, offset_ + at);
    for (std::size_t line = 0; line < piece.size(); line += kLineBytes) {
      const std::size_t size = std::min(kLineBytes, piece.size() - line);
      if (const std::byte* contested = mergeLine(at + line, {&piece[line], size}, hadAtomics))
        return contested;
    }
  }
  return nullptr;
}

}  // namespace ocelot::executive
