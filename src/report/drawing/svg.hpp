#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Shapes, text and colours. Figures use no identifiers or style sheets, so a page can hold many.
namespace hingewood::reporting {

/// A phone shows a figure of this width at nearly its full size.
constexpr double figure_width = 400;
constexpr double font_size = 12;

constexpr std::string_view ink = "#222222";
constexpr std::string_view muted = "#666666";
constexpr std::string_view faint = "#e4e4e4";
constexpr std::string_view grey = "#999999";
constexpr std::string_view blue = "#0072b2";
constexpr std::string_view vermilion = "#d55e00";

constexpr std::size_t colour_count = 7;

/// Okabe and Ito's colours, which stay distinct under colour blindness. Past them it is grey.
std::string_view colour(std::size_t index);

/// From nearly white at 0 to dark blue at 1.
std::string shade(double share);

/// A user's text, safe in the content or an attribute of HTML and XML.
std::string escaped(std::string_view text);

/// An estimate in pixels, since no font is at hand.
double text_width(std::string_view text);

/// Printable text, with its middle left out if it is too wide.
std::string shortened(std::string_view text, double width);

/// Broken at spaces. The last line is shortened.
std::vector<std::string> wrapped(std::string_view text, double width, std::size_t most_lines);

/// About `digits` significant ones, such as "0.0123", "2007" or "68,400".
std::string number_text(double value, int digits = 3);
std::string count_text(std::size_t count, std::string_view noun = "");
std::string percent_text(double share);

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }
};

enum class Anchor : std::uint8_t { start, middle, end };

struct TextStyle {
  Anchor anchor = Anchor::start;
  std::string_view fill = ink;
  double room = figure_width;  ///< Longer text is shortened, and whole in its tooltip.
  double size = font_size;
  bool bold = false;
  double turn = 0;  ///< Degrees, anticlockwise.
};

struct Stroke {
  std::string_view colour = ink;
  double width = 1;
  bool dashed = false;
};

/// `marker` is the shape that goes with a colour.
enum class Symbol : std::uint8_t { marker, patch, line, dashes, ring, cross, dot };

struct Key {
  std::string label;
  Symbol symbol = Symbol::patch;
  std::string_view fill = ink;
  std::size_t shape = 0;
};

class Svg {
 public:
  /// `at` is halfway up the letters.
  void text(Point at, std::string_view words, const TextStyle& style = {});
  void line(Point from, Point to, const Stroke& stroke = {});
  void curve(std::span<const Point> points, const Stroke& stroke = {});
  void outline(std::string_view path, const Stroke& stroke = {});
  void area(std::string_view path, std::string_view fill, double opacity = 1);
  void rectangle(const Box& box, std::string_view fill, std::string_view border = "none");
  void symbol(Point at, Symbol kind, std::string_view fill = ink, std::size_t shape = 0,
              double radius = 3);

  /// Until `end_clip`, nothing shows outside the box.
  void begin_clip(const Box& box);
  void end_clip() { body_ += "</svg>\n"; }

  /// Keys in as many lines as they need. Returns where they end.
  double legend(double top, std::span<const Key> keys);

  /// A bar of `shade` between two labels. Returns where it ends.
  double shade_legend(double top, std::string_view title, std::string_view low,
                      std::string_view high);

  [[nodiscard]] std::string finish(std::string_view title, double height) const;

 private:
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> markup, Arguments&&... arguments) {
    body_ += fmt::format(markup, std::forward<Arguments>(arguments)...);
    body_ += '\n';
  }

  std::string body_;
};

/// Leaves out points that would not show.
std::vector<Point> thinned(std::span<const Point> points);

/// Path data through the points.
std::string path_through(std::span<const Point> points);

}  // namespace hingewood::reporting
