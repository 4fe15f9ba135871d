// The page has no script and fetches nothing. Whatever comes from the program passes through
// escape.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <set>

#include "instrumentation/reports/formats.h"
#include "instrumentation/reports/heat.h"
#include "ocelot/diagnostics.h"

namespace ocelot::instrumentation {

extern const char* const kPageStyle;

namespace {

constexpr std::size_t kOpenKernels = 3;
constexpr std::size_t kMostListedKernels = 100;
constexpr std::size_t kMostOpcodes = 6;
constexpr std::uint32_t kContextLines = 2;

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos)
      escaped += fmt::format("&#{};", int{letter});
    else if (letter == '\t' || static_cast<unsigned char>(letter) >= ' ')
      escaped += letter;
  return escaped;
}

std::string bar(double share) {
  return fmt::format("<td class=track><div class=bar style='width:{:.1f}%'></div></td>",
                     100 * std::clamp(share, 0.0, 1.0));
}

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.2f} ms", seconds * 1e3)
                         : fmt::format("{:.1f} µs", seconds * 1e6);
}

std::string card(std::string_view title, std::string_view rows) {
  return fmt::format("<div class=card><h3>{}</h3><table>{}</table></div>\n", escape(title), rows);
}

std::string cardOf(const ToolResult& result) {
  std::string rows;
  for (const Metric& metric : result.metrics)
    rows += fmt::format("<tr><td class=text>{}<td>{}", escape(metric.name), metric.spelled());
  return card(result.name, rows);
}

std::string opcodeChartOf(const Plan& plan, const Heat& heat) {
  std::map<std::string_view, double> sums;
  for (std::size_t site = 0; site < plan.sites.size(); ++site)
    sums[plan.sites[site].opcode] += heat.ofSites[site][0];
  std::vector<std::pair<std::string_view, double>> sorted(sums.begin(), sums.end());
  std::ranges::sort(sorted, [](auto& a, auto& b) { return a.second > b.second; });
  std::string rows;
  for (const auto& [opcode, sum] : std::span(sorted).first(std::min(sorted.size(), kMostOpcodes)))
    if (sum != 0)
      rows += fmt::format("<tr><td class=text>{}{}<td>{:.0f}", escape(opcode),
                          bar(sum / sorted[0].second), sum);
  return card(fmt::format("{} by opcode", heat.columns[0].counter), rows);
}

// Lines of code with their counts. Each count is shaded by its column, and the code by the first.
class Listing {
 public:
  explicit Listing(const Heat& heat) : heat_(heat), most_(heat.columns.size()) {}

  void add(std::uint32_t number, std::string text, const Heat::Row* row, bool startsGroup) {
    lines_.push_back({number, std::move(text), row, startsGroup});
    for (std::size_t i = 0; row != nullptr && i < most_.size(); ++i)
      most_[i] = std::max(most_[i], (*row)[i]);
  }

  std::string html(std::string_view title) const {
    std::string text =
        fmt::format("<h3>{}</h3><div class=scroll><table class=code><tr>", escape(title));
    for (const auto& [tool, counter] : heat_.columns) {
      std::string words(counter);
      std::ranges::replace(words, '_', ' ');
      text += fmt::format("<th title='{}'>{}", escape(tool), escape(words));
    }
    text += "<th>line<th>\n";
    for (const Line& line : lines_) {
      text += line.startsGroup ? "<tr class=start>" : "<tr>";
      for (std::size_t i = 0; i < most_.size(); ++i)
        text += valueOf(line, i) == 0
                    ? "<td>"
                    : fmt::format("<td{}>{:.0f}", shade(line, i), valueOf(line, i));
      text += fmt::format("<td class=at>{}<td class=text{}>{}\n", line.number, shade(line, 0),
                          escape(line.text));
    }
    return text + "</table></div>\n";
  }

 private:
  struct Line {
    std::uint32_t number;
    std::string text;
    const Heat::Row* row;
    bool startsGroup;
  };

  static double valueOf(const Line& line, std::size_t column) {
    return line.row != nullptr ? (*line.row)[column] : 0;
  }
  std::string shade(const Line& line, std::size_t column) const {
    if (valueOf(line, column) == 0) return {};
    return fmt::format(" style='--heat:{:.2f}'", valueOf(line, column) / most_[column]);
  }

  const Heat& heat_;
  std::vector<double> most_;
  std::vector<Line> lines_;
};

// Only the lines that counted and those around them. A file that is gone leaves the numbers.
std::string sourceOf(const std::string& path, const Heat& heat) {
  std::set<std::uint32_t> shown;
  for (auto line = heat.ofLines.lower_bound({path});
       line != heat.ofLines.end() && line->first.file == path; ++line)
    for (std::uint32_t i = 0; i <= 2 * kContextLines; ++i)
      if (line->first.line + i > kContextLines) shown.insert(line->first.line + i - kContextLines);

  std::error_code ignored;
  std::ifstream file(std::filesystem::is_regular_file(path, ignored) ? path : "");
  Listing listing(heat);
  std::uint32_t read = 0;
  for (const std::uint32_t number : shown) {
    std::string text;
    while (read < number && std::getline(file, text)) ++read;
    const auto counted = heat.ofLines.find({path, number});
    const Heat::Row* row = counted != heat.ofLines.end() ? &counted->second : nullptr;
    if (read == number || row != nullptr)
      listing.add(number, read == number ? text : "", row, !shown.contains(number - 1));
  }
  return listing.html(path);
}

std::string sourcesOf(const Plan& plan, const Heat& heat) {
  // The kernel's own file comes first.
  std::vector<std::string> files;
  for (const Site& site : plan.sites)
    for (const auto& line : std::views::reverse(site.source))
      if (heat.ofLines.contains(line) && std::ranges::count(files, line.file) == 0)
        files.push_back(line.file);
  if (files.empty()) return "<p>Compile with -lineinfo to see the source.</p>\n";
  std::string text = "<details open><summary>Source</summary>\n";
  for (const std::string& file : files) text += sourceOf(file, heat);
  return text + "</details>\n";
}

std::string ptxOf(const Plan& plan, const Heat& heat) {
  std::string text =
      fmt::format("<details{}><summary>PTX</summary>\n", heat.ofLines.empty() ? " open" : "");
  for (std::size_t site = 0; site < plan.sites.size();) {
    const std::uint32_t function = plan.sites[site].function;
    Listing listing(heat);
    for (; site < plan.sites.size() && plan.sites[site].function == function; ++site)
      listing.add(plan.sites[site].ptxLine, plan.sites[site].text, &heat.ofSites[site],
                  site == 0 || plan.sites[site - 1].basicBlock != plan.sites[site].basicBlock);
    text += listing.html(demangle(plan.functions[function]));
  }
  return text + "</details>\n";
}

std::string detailsOf(const Measurement& kernel, std::size_t rank) {
  std::string text =
      fmt::format("<details class=kernel{}><summary>{}</summary><div class=cards>\n",
                  rank < kOpenKernels ? " open" : "", escape(briefNameOf(kernel.kernel)));
  for (const ToolResult& result : kernel.tools) text += cardOf(result);
  const Heat heat(kernel);
  if (heat.columns.empty() || rank >= kMostListedKernels) return text + "</div></details>\n";
  return text + opcodeChartOf(*kernel.plan, heat) + "</div>\n" + sourcesOf(*kernel.plan, heat) +
         ptxOf(*kernel.plan, heat) + "</details>\n";
}

}  // namespace

const FileLayout& pageLayout() {
  static const std::string& head =
      *new std::string(fmt::format("<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
                                   "<meta http-equiv=Content-Security-Policy content=\"default-src "
                                   "'none'; style-src 'unsafe-inline'\">\n"
                                   "<meta name=viewport content='width=device-width'><title>Ocelot "
                                   "report</title>\n<style>\n{}</style><body>\n",
                                   kPageStyle));
  static const FileLayout layout = {head, "", "</body></html>\n"};
  return layout;
}

std::string pageSectionOf(const Summary& summary) {
  const std::vector<const Measurement*> kernels = summary.kernels();
  double total = 0;
  for (const Measurement* kernel : kernels) total += kernel->seconds;
  std::string text = fmt::format(
      "<section><h1>{}</h1><p>{} in kernels, with the tools' own work.</p>\n<h2>Kernels by "
      "time</h2>"
      "<table class=chart><tr><th class=text>kernel<th "
      "class=text>device<th>launches<th>time<th>share<th>\n",
      escape(program_invocation_short_name), duration(total));
  for (const Measurement* kernel : kernels)
    text += fmt::format(
        "<tr><td class=text title='{0}'>{6}<td class=text>{1}<td>{2}<td>{3}<td>{4:.1f}%{5}\n",
        escape(kernel->kernel.name), escape(kernel->device), kernel->launches,
        duration(kernel->seconds), 100 * kernel->seconds / total,
        bar(kernel->seconds / kernels[0]->seconds), escape(briefNameOf(kernel->kernel)));
  text += "</table><h2>Details</h2>\n";
  for (std::size_t rank = 0; rank < kernels.size(); ++rank) text += detailsOf(*kernels[rank], rank);
  return text + "</section>\n";
}

}  // namespace ocelot::instrumentation
