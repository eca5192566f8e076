#pragma once

#include <string>
#include <vector>

#include "volume/model/labels.hpp"

namespace vxs::report {

/// Five significant digits, or a dash for NaN.
std::string shortNumber(double number);

inline constexpr Colour kChartInk{0x2F, 0x7F, 0xB8};

struct Series {
  std::string name;
  Colour colour;
  std::vector<std::pair<double, double>> points = {};
};

struct Chart {
  enum class Kind { Lines, Bars, Dots };

  Kind kind = Kind::Lines;
  std::string xTitle;
  std::string yTitle;
  /// Bars take one series, whose points are evenly spaced.
  std::vector<Series> series = {};
};

/// Builds a self-contained HTML page. Every string that it takes is text, and is escaped.
class Page {
 public:
  using Row = std::vector<std::string>;

  explicit Page(std::string_view title);

  void addHeading(std::string_view text);
  void addParagraph(std::string_view text);
  void addListing(const std::vector<std::string>& lines);
  /// The first cell of each row names it. With `links`, it leads to that relative path, if any.
  void addTable(const Row& header, const std::vector<Row>& rows, const Row& links = {});
  void addPicture(const std::string& png, std::string_view caption);
  /// Adds nothing for a chart without points.
  void addChart(const Chart& chart, std::string_view caption);
  void addLegend(const std::vector<Series>& entries);

  std::string html() const { return html_ + "</body>\n</html>\n"; }

 private:
  std::string html_;
};

}  // namespace vxs::report
