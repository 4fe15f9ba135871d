#pragma once

#include <filesystem>
#include <string>

namespace ocelot {

// All the bytes of a file or a pipe. Throws an Error that names the path.
std::string readFile(const std::filesystem::path& path);

// Writes a file that only its user can read, whole or not at all. Returns false, and changes
// nothing, if the name is taken. Throws an Error that names the path.
bool writeNewFile(const std::filesystem::path& path, std::string_view bytes);

// Ocelot's directory under an XDG variable, or else under that folder of HOME. Empty without both.
std::filesystem::path userDirectory(const char* variable, const char* inHome);

}  // namespace ocelot
