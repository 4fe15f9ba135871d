#include "executive/remote/secret.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>
#include <filesystem>

#include "ocelot/config/configuration.h"
#include "ocelot/diagnostics.h"
#include "ocelot/files.h"

namespace ocelot::remote {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kRandomBytes = 32;
constexpr std::size_t kLeastLetters = 16;

fs::path pathOf(const Configuration& configuration) {
  if (!configuration.secretFile.empty()) return configuration.secretFile;
  const fs::path directory = userDirectory("XDG_CONFIG_HOME", ".config");
  if (directory.empty())
    throw Error(ErrorKind::InvalidConfiguration,
                "there is no HOME for the secret. Set OCELOT_SECRET_FILE");
  return directory / "secret";
}

}  // namespace

Secret::Secret(const Configuration& configuration, Role role) : path_(pathOf(configuration)) {
  if (role == Role::Server && !fs::exists(path_)) {
    fs::create_directories(fs::absolute(path_).parent_path());
    writeNewFile(path_, makeChallenge() + '\n');  // Another server may have been quicker.
  }
  if (!fs::exists(path_))
    throw Error(ErrorKind::InvalidConfiguration, {path_},
                "there is no secret. Start 'ocelot serve', or copy the server's file here");
  if ((fs::status(path_).permissions() & (fs::perms::group_all | fs::perms::others_all)) !=
      fs::perms::none)
    throw Error(ErrorKind::InvalidConfiguration, {path_},
                "others can use this secret. Run 'chmod 600' on it");
  text_ = readFile(path_);
  std::erase_if(text_, [](char letter) { return letter <= ' '; });  // Also a byte order mark.
  if (text_.size() < kLeastLetters)
    throw Error(ErrorKind::InvalidConfiguration, {path_},
                fmt::format("a secret needs at least {} letters or digits", kLeastLetters));
}

std::string Secret::makeChallenge() {
  std::array<unsigned char, kRandomBytes> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw Error(ErrorKind::System, "the system gives no random numbers");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string Secret::proofBy(Role role, const std::string& challenges) const {
  const std::string said = (role == Role::Client ? "client " : "server ") + challenges;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned bytes = 0;
  if (HMAC(EVP_sha256(), text_.data(), static_cast<int>(text_.size()),
           reinterpret_cast<const unsigned char*>(said.data()), said.size(), digest.data(),
           &bytes) == nullptr)
    throw Error(ErrorKind::System, "OpenSSL cannot compute an HMAC");
  return {digest.begin(), digest.begin() + bytes};
}

bool Secret::isProofBy(Role role, const std::string& challenges, const std::string& proof) const {
  const std::string right = proofBy(role, challenges);
  return proof.size() == right.size() &&
         CRYPTO_memcmp(proof.data(), right.data(), right.size()) == 0;
}

}  // namespace ocelot::remote
