#include "pvtol/kernels/fft_tables.h"

#include <cstdlib>
#include <map>
#include <mutex>

#include "pvtol/kernels/butterfly.h"
#include "pvtol/plan/plan.h"

namespace pvtol::detail {
namespace {

constexpr std::int64_t kMaxKeptBytes = std::int64_t{512} << 20;

class Tables {
 public:
  using Key = std::tuple<Element, std::int64_t, std::int64_t>;

  // It is emptied at exit, so that `ocelot check` finds no leak, but stays usable.
  static Tables& instance() {
    static Tables* tables = [] {
      std::atexit([] { instance().clear(); });
      return new Tables;
    }();
    return *tables;
  }

  // `fill` gets the real numbers of `count` elements, which are zero.
  Array find(const Key& key, std::int64_t count, const std::function<void(double*)>& fill) {
    const std::lock_guard lock(mutex_);
    if (const auto found = tables_.find(key); found != tables_.end()) return found->second;
    const Element type = std::get<Element>(key);
    std::vector<double> values(count * (isComplex(type) ? 2 : 1));
    fill(values.data());
    Array table = temporary(type, shapeOf(count));
    if (realOf(type) == Element::F32)
      upload(table, std::vector<float>(values.begin(), values.end()).data(), type, count);
    else
      upload(table, values.data(), type, count);
    if (bytes_ > kMaxKeptBytes) clear();
    bytes_ += count * bytesOf(type);
    return tables_[key] = table;
  }

 private:
  void clear() {
    const std::lock_guard lock(mutex_);
    tables_.clear();
    bytes_ = 0;
  }

  std::recursive_mutex mutex_;
  std::map<Key, Array> tables_;
  std::int64_t bytes_ = 0;
};

}  // namespace

Array twiddleTable(Element real, std::int64_t done, int radix) {
  return Tables::instance().find({real, done, radix}, (radix - 1) * 2 * done, [&](double* row) {
    for (int r = 1; r < radix; ++r, row += 2 * done) {
      for (std::int64_t k = 0; k < done; ++k) {
        const std::complex<double> root = rootOfUnity(r * k, done * radix);
        row[k] = root.real();
        row[done + k] = root.imag();
      }
    }
  });
}

Array chirpTable(Element complex, std::int64_t n, std::int64_t length) {
  return Tables::instance().find({complex, n, length}, length, [&](double* parts) {
    auto* table = reinterpret_cast<std::complex<double>*>(parts);
    for (std::int64_t k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n)) {
      table[k] = rootOfUnity(square, 2 * n);
      if (k != 0) table[length - k] = table[k];
    }
  });
}

}  // namespace pvtol::detail
