#include "executive/record/recording.h"

#include <fmt/format.h>
#include <zstd.h>

#include <charconv>
#include <nlohmann/json.hpp>

namespace ocelot::record {
namespace {

using executive::MemoryKind;
using executive::Symbol;
using Json = nlohmann::json;

constexpr std::string_view kMagic = "ocelot launch ";
constexpr unsigned kVersion = 1;
constexpr std::uint64_t kMaxContentBytes = 3 * kMaxMemoryBytes;
constexpr std::pair<MemoryKind, std::string_view> kKinds[] = {
    {MemoryKind::Device, "device"},
    {MemoryKind::Heap, "heap"},
    {MemoryKind::Managed, "managed"},
    {MemoryKind::Pinned, "pinned"},
    {MemoryKind::Registered, "registered"}};

void require(bool isSound) {
  if (!isSound) throw std::invalid_argument("its parts do not fit together");
}

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw std::runtime_error(ZSTD_getErrorName(result));
  return result;
}

// The description gives each text or block of memory as its length, and they follow it in order.
std::string contentOf(const Recording& recording) {
  std::string data;
  const auto add = [&](const std::string& bytes) {
    data += bytes;
    return bytes.size();
  };
  const auto symbol = [](const Symbol& each) { return Json::array({each.address, each.bytes}); };
  const auto sides = [](Dim3 extent) { return Json::array({extent.x, extent.y, extent.z}); };
  Json all = {{"device", recording.device},
              {"kernel", recording.kernel},
              {"grid", sides(recording.shape.grid)},
              {"block", sides(recording.shape.block)},
              {"dynamicSharedBytes", recording.shape.dynamicSharedBytes},
              {"isCooperative", recording.shape.isCooperative},
              {"stackBytes", recording.stackBytes},
              {"heapBytes", recording.heapBytes},
              {"hasFailed", recording.hasFailed},
              {"constantBank", symbol(recording.placement.constantBank)},
              {"variables", Json::object()},
              {"objects", Json::array()},
              {"memory", Json::array()},
              {"parameters", add(recording.parameters)}};
  for (const auto& [name, each] : recording.placement.variables)
    all["variables"][name] = symbol(each);
  for (const auto& [name, text] : recording.objects)
    all["objects"].push_back({{"name", name}, {"text", add(text)}});
  for (const Piece& piece : recording.memory)
    all["memory"].push_back(
        {{"address", piece.address},
         {"kind",
          std::ranges::find(kKinds, piece.kind, [](auto each) { return each.first; })->second},
         {"before", add(piece.before)},
         {"after", add(piece.after)}});
  return all.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n' + data;
}

Recording recordingIn(std::string_view content) {
  const std::size_t end = content.find('\n');
  const Json all = Json::parse(content.substr(0, end));
  content.remove_prefix(end + 1);
  const auto take = [&](std::size_t bytes) {
    require(bytes <= content.size());
    return std::string(std::exchange(content, content.substr(bytes)).substr(0, bytes));
  };
  const auto symbol = [](const Json& each) { return Symbol{each.at(0), each.at(1)}; };
  const auto extent = [](const Json& sides) { return Dim3{sides.at(0), sides.at(1), sides.at(2)}; };
  Recording recording{.device = all.at("device"),
                      .placement = {.constantBank = symbol(all.at("constantBank"))},
                      .kernel = all.at("kernel"),
                      .shape = {extent(all.at("grid")), extent(all.at("block")),
                                all.at("dynamicSharedBytes"), all.at("isCooperative")},
                      .parameters = take(all.at("parameters")),
                      .stackBytes = all.at("stackBytes"),
                      .heapBytes = all.at("heapBytes"),
                      .hasFailed = all.at("hasFailed")};
  for (const auto& [name, each] : all.at("variables").items())
    recording.placement.variables[name] = symbol(each);
  for (const Json& object : all.at("objects"))
    recording.objects.push_back({object.at("name"), take(object.at("text"))});
  executive::Address lowest = 1;
  for (const Json& each : all.at("memory")) {
    const auto* kind = std::ranges::find(kKinds, each.at("kind").get<std::string>(),
                                         [](auto known) { return known.second; });
    require(kind != std::end(kKinds));
    const Piece& piece = recording.memory.emplace_back(
        Piece{each.at("address"), kind->first, take(each.at("before")), take(each.at("after"))});
    require(piece.address >= lowest && !piece.before.empty() &&
            (piece.after.empty() || piece.after.size() == piece.before.size()));
    lowest = piece.address + piece.before.size();
  }
  require(content.empty() && !recording.objects.empty());
  return recording;
}

}  // namespace

std::string encode(const Recording& recording) {
  const std::string content = contentOf(recording);
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                        ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  std::string file = fmt::format("{}{}\n", kMagic, kVersion);
  const std::size_t start = file.size();
  file.resize(start + ZSTD_compressBound(content.size()));
  file.resize(start + checked(ZSTD_compress2(context.get(), &file[start], file.size() - start,
                                             content.data(), content.size())));
  return file;
}

Recording decode(std::string_view bytes, const std::string& file) {
  unsigned version = 0;
  const char* end = bytes.starts_with(kMagic)
                        ? std::from_chars(bytes.begin() + kMagic.size(), bytes.end(), version).ptr
                        : bytes.end();
  if (version == 0 || end == bytes.end() || *end != '\n')
    throw Error(ErrorKind::InvalidImage, {file},
                "this is no recorded launch. 'ocelot run --record' makes one");
  if (version != kVersion)
    throw Error(
        ErrorKind::Unsupported, {file},
        fmt::format("this recording has version {} of the format, and this Ocelot reads up to {}",
                    version, kVersion));
  try {
    const std::string_view frame(end + 1, bytes.end());
    const std::uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    require(size <= kMaxContentBytes);
    const auto content = std::make_unique_for_overwrite<char[]>(size);
    return recordingIn(
        {content.get(), checked(ZSTD_decompress(content.get(), size, frame.data(), frame.size()))});
  } catch (const std::exception& error) {
    throw Error(ErrorKind::InvalidImage, {file},
                fmt::format("the recording is damaged: {}", error.what()));
  }
}

}  // namespace ocelot::record
