#include "support.h"

#include <cstdlib>
#include <fstream>

#include "api/ocelot.h"
#include "api/pass.h"
#include "ocelot/ptx/printer.h"

namespace pvtol_tests {
namespace {

// With PVTOL_TEST_PTX set to a folder, each kernel that the tests launch is also written there.
class SaveKernels : public testing::Environment, public transforms::Pass {
 public:
  SaveKernels() : Pass("save-kernels") {}

  void SetUp() override {
    if (folder_ != nullptr) ocelot::addPTXPass(*this);
  }
  void runOnModule(ocelot::ir::Module& module) override {
    std::ofstream(std::string(folder_) + "/" + module.name) << ocelot::ptx::print(module);
  }

 private:
  const char* folder_ = std::getenv("PVTOL_TEST_PTX");
};

}  // namespace

testing::AssertionResult isNear(const Exact& actual, const Exact& expected, double tolerance) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  double largest = 0;
  for (const cd value : expected) largest = std::max(largest, std::abs(value));
  for (std::size_t i = 0; i < actual.size(); ++i)
    if (!(std::abs(actual[i] - expected[i]) <= tolerance * largest))
      return testing::AssertionFailure()
             << "element " << i << " of " << actual.size() << " is " << actual[i] << ", not "
             << expected[i] << "; off by " << std::abs(actual[i] - expected[i]) / largest;
  return testing::AssertionSuccess();
}

Exact tabulate(std::size_t rows, std::size_t columns,
               const std::function<cd(std::ptrdiff_t, std::ptrdiff_t)>& element) {
  Exact values(rows * columns);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = element(i / columns, i % columns);
  return values;
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace pvtol_tests

int main(int count, char** arguments) {
  testing::InitGoogleMock(&count, arguments);
  testing::AddGlobalTestEnvironment(new pvtol_tests::SaveKernels);
  return RUN_ALL_TESTS();
}
