#pragma once

#include <pvtol/pvtol.h>

#include <cstdio>
#include <fstream>
#include <string>

// A grey picture in the PGM format: `low` is black and `high` is white.
inline void writePicture(const std::string& path, const pvtol::Expr<float, 2>& values, float low,
                         float high) {
  const pvtol::Matrix<unsigned char> grey = clamp((values - low) / (high - low), 0, 1) * 255;
  const std::vector<unsigned char> bytes = grey.to_vector();
  std::ofstream file(path, std::ios::binary);
  file << "P5\n" << grey.size(1) << ' ' << grey.size(0) << "\n255\n";
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
  std::printf("wrote %s\n", path.c_str());
}
