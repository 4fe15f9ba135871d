// What a client and a server must both know. Each proves that it does, and neither ever sends it.
#pragma once

#include <string>

namespace ocelot {
struct Configuration;
}

namespace ocelot::remote {

class Secret {
 public:
  enum class Role { Client, Server };

  // A server makes the file if there is none. Throws an Error if others can read it.
  Secret(const Configuration& configuration, Role role);

  static std::string makeChallenge();
  // `challenges` are those of both sides, the client's first.
  std::string proofBy(Role role, const std::string& challenges) const;
  bool isProofBy(Role role, const std::string& challenges, const std::string& proof) const;
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string text_;
};

}  // namespace ocelot::remote
