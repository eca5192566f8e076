#include "volume/pipeline/report/page.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "volume/core/text.hpp"
#include "volume/io/files/png.hpp"
#include "volume/model/values.hpp"

namespace vxs::report {
namespace {

constexpr std::string_view kStyle = R"(
body{font:15px/1.5 system-ui,sans-serif;color:#1c2128;max-width:1020px;margin:2em auto;padding:0 1em}
h1{font-size:1.7em;margin-bottom:0;overflow-wrap:anywhere}
h2{font-size:1.15em;margin-top:1.7em;border-bottom:1px solid #d0d7de;break-after:avoid}
figure{display:inline-block;vertical-align:top;width:32%;margin:0 1% 1em 0;break-inside:avoid}
figure.chart{width:48.5%}img,svg{width:100%}img{outline:1px solid #d0d7de}
figcaption{font-size:.85em;color:#57606a}
div{overflow-x:auto;margin:1em 0}table{border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:.25em .7em;text-align:right;border-bottom:1px solid #e6e9ed}
th{vertical-align:bottom}th:first-child,td:first-child{text-align:left}
pre{background:#f6f8fa;padding:.8em;white-space:pre-wrap;overflow-wrap:anywhere}
svg text{font-size:12px;fill:#444c56}
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : printable(text)) {
    const bool isMarkup = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    html += isMarkup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return html;
}

std::string urlOfPath(std::string_view path) {
  std::string url = "./";
  for (const unsigned char byte : path) {
    const bool isPlain = byte < 128 && (std::isalnum(byte) != 0 || byte == '/' || byte == '.');
    url += isPlain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return url;
}

std::string cssOf(const Colour& colour) {
  const auto [red, green, blue] = colour;
  return fmt::format("#{:02x}{:02x}{:02x}", red, green, blue);
}

/// One axis of a chart, which is widened to round ticks.
struct ChartAxis {
  ChartAxis(ValueRange values, double firstPixel, double lastPixel)
      : from(firstPixel), to(lastPixel) {
    if (values.width() <= 1e-9 * std::abs(values.high))
      values = {values.low - 0.5, values.high + 0.5};
    const double decade = std::pow(10, std::floor(std::log10(values.width() / 2)));
    const double decades = values.width() / decade;
    tick = decade * (decades > 12 ? 5 : (decades > 5 ? 2 : 1));
    low = std::floor(values.low / tick) * tick;
    ticks = std::max(static_cast<int>(std::ceil((values.high - low) / tick - 1e-9)), 1);
  }

  double valueOfTick(int number) const { return (std::round(low / tick) + number) * tick; }
  double operator()(double value) const {
    return std::lerp(from, to, (value - low) / (ticks * tick));
  }

  double from;
  double to;
  double low = 0;
  double tick = 1;
  int ticks = 1;
};

std::string gridOfChart(const Chart& chart, const ChartAxis& x, const ChartAxis& y) {
  std::string svg;
  for (int i = 0; i <= x.ticks; ++i) {
    svg += fmt::format(
        R"(<path d="M{0:.1f} {1}V{2}" stroke="#e6e9ed"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4:.9g}</text>)",
        x(x.valueOfTick(i)), y.from, y.to, y.from + 16, x.valueOfTick(i));
  }
  for (int i = 0; i <= y.ticks; ++i) {
    svg += fmt::format(
        R"(<path d="M{1} {0:.1f}H{2}" stroke="#e6e9ed"/><text x="{3}" y="{0:.1f}" dy="4" text-anchor="end">{4:.9g}</text>)",
        y(y.valueOfTick(i)), x.from, x.to, x.from - 6, y.valueOfTick(i));
  }
  return svg +
         fmt::format(
             R"svg(<text x="{}" y="{}" text-anchor="middle">{}</text><text transform="rotate(-90)" x="{}" y="13" text-anchor="middle">{}</text>)svg",
             (x.from + x.to) / 2, y.from + 36, escaped(chart.xTitle), -(y.from + y.to) / 2,
             escaped(chart.yTitle));
}

double halfWidthOfBars(const Chart& chart) {
  const auto& points = chart.series.front().points;
  return chart.kind == Chart::Kind::Bars && points.size() > 1
             ? (points[1].first - points[0].first) / 2
             : 0;
}

/// Draws a series as one path, in which a dot is a round-capped line of no length.
std::string pathOfSeries(const Chart& chart, const Series& series, const ChartAxis& x,
                         const ChartAxis& y) {
  using enum Chart::Kind;
  std::string path;
  for (const auto& [across, up] : series.points) {
    path += fmt::format("{}{:.1f} {:.1f}", chart.kind == Lines && !path.empty() ? 'L' : 'M',
                        x(across), y(up));
    if (chart.kind != Lines) path += chart.kind == Bars ? fmt::format("V{:.1f}", y(0)) : "h0";
  }
  const double bar = std::max(1.8 * (x(halfWidthOfBars(chart)) - x(0)), 2.0);
  return fmt::format(
      R"(<path d="{}" fill="none" stroke="{}" stroke-width="{:.1f}" stroke-linecap="{}"/>)", path,
      cssOf(series.colour), chart.kind == Dots ? 5 : bar, chart.kind == Bars ? "butt" : "round");
}

}  // namespace

std::string shortNumber(double number) {
  if (std::isnan(number)) return "\u2013";
  const bool isLarge = std::abs(number) >= 1e5 && std::abs(number) < 1e15;
  return isLarge ? fmt::format("{:.0f}", number) : fmt::format("{:.5g}", number);
}

Page::Page(std::string_view title)
    : html_(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
)",
                        escaped(title), kStyle)) {}

void Page::addHeading(std::string_view text) {
  html_ += fmt::format("<h2>{}</h2>\n", escaped(text));
}

void Page::addParagraph(std::string_view text) {
  html_ += fmt::format("<p>{}</p>\n", escaped(text));
}

void Page::addListing(const std::vector<std::string>& lines) {
  html_ += "<pre>";
  for (const std::string& line : lines) html_ += escaped(line) + '\n';
  html_ += "</pre>\n";
}

void Page::addTable(const Row& header, const std::vector<Row>& rows, const Row& links) {
  html_ += "<div><table>\n<tr>";
  for (const std::string& cell : header) html_ += fmt::format("<th>{}</th>", escaped(cell));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    html_ += "</tr>\n<tr>";
    for (const std::string& cell : rows[i]) {
      const bool isLink = &cell == rows[i].data() && i < links.size() && !links[i].empty();
      html_ += isLink ? fmt::format(R"(<td><a href="{}">{}</a></td>)", urlOfPath(links[i]),
                                    escaped(cell))
                      : fmt::format("<td>{}</td>", escaped(cell));
    }
  }
  html_ += "</tr>\n</table></div>\n";
}

void Page::addPicture(const std::string& png, std::string_view caption) {
  html_ += fmt::format(R"(<figure><img alt="{1}" src="{0}"><figcaption>{1}</figcaption></figure>)",
                       dataUrlOfPng(png), escaped(caption));
}

void Page::addChart(const Chart& chart, std::string_view caption) {
  ValueRange across{HUGE_VAL, -HUGE_VAL};
  ValueRange up = chart.kind == Chart::Kind::Dots ? across : ValueRange{0, 0};
  for (const Series& series : chart.series) {
    for (const auto& [x, y] : series.points) {
      across = {std::min(across.low, x), std::max(across.high, x)};
      up = {std::min(up.low, y), std::max(up.high, y)};
    }
  }
  if (!std::isfinite(across.width()) || !std::isfinite(up.width())) return;
  const double margin = 0.999 * halfWidthOfBars(chart);
  const ChartAxis x({across.low - margin, across.high + margin}, 78, 448);
  const ChartAxis y(up, 236, 10);
  html_ +=
      R"(<figure class="chart"><svg viewBox="0 0 480 280" role="img">)" + gridOfChart(chart, x, y);
  for (const Series& series : chart.series) html_ += pathOfSeries(chart, series, x, y);
  html_ += fmt::format("</svg><figcaption>{}</figcaption></figure>", escaped(caption));
}

void Page::addLegend(const std::vector<Series>& entries) {
  html_ += "<p>";
  for (const Series& entry : entries)
    html_ += fmt::format(R"(<span style="color:{}">&#9632;</span>&nbsp;{} &emsp;)",
                         cssOf(entry.colour), escaped(entry.name));
  html_ += "</p>\n";
}

}  // namespace vxs::report
