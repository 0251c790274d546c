#include "report/drawing/svg.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "hingewood/printable.hpp"
#include "text/unicode.hpp"
#include "text/xml_printable.hpp"

namespace hingewood::reporting {
namespace {

double character_width(const text::Character& letter) {
  if (letter.code >= 0x80)
    return std::array{0.0, 0.72, 1.05}.at(text::width(letter.code)) * font_size;
  const char byte = letter.bytes.front();
  if (std::string_view(" .,:;'!|ijlftrI()[]-/").find(byte) != std::string_view::npos)
    return 0.32 * font_size;
  if (std::string_view("mwMW%@").find(byte) != std::string_view::npos) return 0.92 * font_size;
  return (byte >= 'A' && byte <= 'Z' ? 0.72 : 0.57) * font_size;
}

std::string attributes(const Stroke& stroke) {
  return fmt::format(R"(fill="none" stroke="{}" stroke-width="{}"{})", stroke.colour, stroke.width,
                     stroke.dashed ? R"( stroke-dasharray="4 3")" : "");
}

std::string marker_path(Point at, std::size_t shape, double radius) {
  const double wide = 1.25 * radius;
  if (shape == 1) {
    return fmt::format("M{:.1f} {:.1f}l{:.1f} {:.1f}h{:.1f}z", at.x, at.y - (1.1 * wide), wide,
                       1.8 * wide, -2 * wide);
  }
  if (shape == 2) {
    return fmt::format("M{0:.1f} {1:.1f}h{2:.1f}v{2:.1f}h-{2:.1f}z", at.x - (0.9 * radius),
                       at.y - (0.9 * radius), 1.8 * radius);
  }
  return fmt::format("M{0:.1f} {1:.1f}l{2:.1f} {2:.1f}l-{2:.1f} {2:.1f}l-{2:.1f} -{2:.1f}z", at.x,
                     at.y - wide, wide);
}

std::string with_commas(std::string digits) {
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

}  // namespace

std::string_view colour(std::size_t index) {
  constexpr std::array<std::string_view, colour_count> colours = {
      blue, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", vermilion, "#f0e442"};
  return index < colours.size() ? colours[index] : grey;
}

std::string shade(double share) {
  constexpr std::array<std::array<double, 3>, 3> stops = {
      {{246, 250, 254}, {96, 172, 220}, {6, 54, 110}}};
  const double place = share > 0 ? 2 * std::min(share, 1.0) : 0;
  const std::size_t stop = place < 1 ? 0 : 1;
  std::string text = "#";
  for (std::size_t channel = 0; channel < 3; ++channel) {
    text +=
        fmt::format("{:02x}", std::lround(std::lerp(stops[stop][channel], stops[stop + 1][channel],
                                                    place - static_cast<double>(stop))));
  }
  return text;
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : text::xml_printable(text)) {
    if (std::string_view("&<>\"'").find(byte) == std::string_view::npos) {
      safe += byte;
    } else {
      safe += fmt::format("&#{};", static_cast<int>(byte));
    }
  }
  return safe;
}

double text_width(std::string_view text) {
  double width = 0;
  for (const text::Character& letter : text::characters(text)) width += character_width(letter);
  return width;
}

std::string shortened(std::string_view text, double width) {
  std::string whole = printable(text);
  if (text_width(whole) <= width + 0.01) return whole;
  // Names often differ only at their end, so that stays.
  double room = std::max(width - font_size, 0.0);
  const double head_room = 0.35 * room;
  const auto letters = text::characters(whole);
  std::string start;
  std::size_t head = 0;
  for (; room - character_width(letters[head]) >= head_room; ++head) {
    room -= character_width(letters[head]);
    start += letters[head].bytes;
  }
  std::string end;
  for (std::size_t tail = letters.size(); tail > head && room >= character_width(letters[tail - 1]);
       --tail) {
    room -= character_width(letters[tail - 1]);
    end.insert(0, letters[tail - 1].bytes);
  }
  return start + "…" + end;
}

std::vector<std::string> wrapped(std::string_view text, double width, std::size_t most_lines) {
  std::vector<std::string> lines;
  while (lines.size() + 1 < most_lines && text_width(text) > width) {
    std::size_t end = text.find(' ');
    if (end == std::string_view::npos) break;
    for (std::size_t next = end;
         next != std::string_view::npos && text_width(text.substr(0, next)) <= width;
         next = text.find(' ', next + 1))
      end = next;
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  lines.emplace_back(text);
  return lines;
}

std::string number_text(double value, int digits) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (!(size < 1e9) || size < std::pow(10.0, digits) - 0.5) {
    if (size < 1e4 || !(size < 1e9)) return fmt::format("{:.{}g}", value, digits);
    if (size != std::round(size)) return fmt::format("{:.{}g}", value, digits);
  }
  const std::string whole = fmt::format("{:.0f}", size);
  return (value < 0 ? "-" : "") + (size >= 1e4 ? with_commas(whole) : whole);
}

std::string count_text(std::size_t count, std::string_view noun) {
  const std::string text = with_commas(std::to_string(count));
  return noun.empty() ? text : fmt::format("{} {}{}", text, noun, count == 1 ? "" : "s");
}

std::string percent_text(double share) { return number_text(100 * share) + "%"; }

std::vector<Point> thinned(std::span<const Point> points) {
  std::vector<Point> kept;
  for (const Point& point : points) {
    if (kept.empty() || &point == &points.back() ||
        std::hypot(point.x - kept.back().x, point.y - kept.back().y) > 1)
      kept.push_back(point);
  }
  return kept;
}

std::string path_through(std::span<const Point> points) {
  std::string path;
  for (const Point& point : points)
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : ' ', point.x, point.y);
  return path;
}

void Svg::text(Point at, std::string_view words, const TextStyle& style) {
  if (words.empty()) return;
  const std::string shown =
      shortened(words, style.room * font_size / style.size / (style.bold ? 1.08 : 1));
  std::string extra;
  if (style.anchor != Anchor::start)
    extra += style.anchor == Anchor::end ? R"( text-anchor="end")" : R"( text-anchor="middle")";
  if (style.size != font_size) extra += fmt::format(R"( font-size="{}")", style.size);
  if (style.bold) extra += R"( font-weight="bold")";
  if (style.turn != 0)
    extra += fmt::format(R"svg( transform="rotate({} {:.1f} {:.1f})")svg", -style.turn, at.x, at.y);
  add(R"(<text x="{:.1f}" y="{:.1f}" fill="{}"{}>{}{}</text>)", at.x, at.y + (0.35 * style.size),
      style.fill, extra, escaped(shown),
      shown == words ? "" : "<title>" + escaped(shortened(words, 4000)) + "</title>");
}

void Svg::line(Point from, Point to, const Stroke& stroke) { curve(std::array{from, to}, stroke); }

void Svg::curve(std::span<const Point> points, const Stroke& stroke) {
  outline(path_through(points), stroke);
}

void Svg::outline(std::string_view path, const Stroke& stroke) {
  if (!path.empty()) add(R"(<path d="{}" {}/>)", path, attributes(stroke));
}

void Svg::area(std::string_view path, std::string_view fill, double opacity) {
  if (!path.empty())
    add(R"(<path d="{}" fill="{}" fill-opacity="{}" fill-rule="evenodd"/>)", path, fill, opacity);
}

void Svg::rectangle(const Box& box, std::string_view fill, std::string_view border) {
  add(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"{}/>)", box.left,
      box.top, box.width, box.height, fill,
      border == "none" ? "" : fmt::format(R"( stroke="{}")", border));
}

void Svg::symbol(Point at, Symbol kind, std::string_view fill, std::size_t shape, double radius) {
  const auto circle = [&](double size, std::string_view paint) {
    add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" {}/>)", at.x, at.y, size, paint);
  };
  switch (kind) {
    case Symbol::marker:
      if (shape % 4 == 0) {
        circle(radius, fmt::format(R"(fill="{}" fill-opacity=".8")", fill));
      } else {
        add(R"(<path d="{}" fill="{}" fill-opacity=".8"/>)", marker_path(at, shape % 4, radius),
            fill);
      }
      break;
    case Symbol::patch:
      rectangle({at.x - 5, at.y - 5, 10, 10}, fill);
      break;
    case Symbol::line:
    case Symbol::dashes:
      line({at.x - 9, at.y}, {at.x + 9, at.y},
           {fill, kind == Symbol::line ? 2.0 : 1.0, kind == Symbol::dashes});
      break;
    case Symbol::ring:
      circle(radius + 2.6, attributes({fill, 0.9}));
      break;
    case Symbol::cross:
      outline(fmt::format("M{0:.1f} {1:.1f}l6 6m0 -6l-6 6", at.x - 3, at.y - 3), {fill, 1.2});
      break;
    case Symbol::dot:
      circle(1.3, fmt::format(R"(fill="{}")", fill));
      break;
  }
}

void Svg::begin_clip(const Box& box) {
  add(R"(<svg x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{3:.1f}" viewBox="{0:.1f} {1:.1f} {2:.1f} {3:.1f}" overflow="hidden">)",
      box.left, box.top, box.width, box.height);
}

double Svg::legend(double top, std::span<const Key> keys) {
  if (keys.empty()) return top;
  constexpr double room = 170;
  constexpr double indent = 10;
  Point at = {indent, top + 9};
  for (const Key& key : keys) {
    const double lead = key.symbol == Symbol::line || key.symbol == Symbol::dashes ? 22 : 16;
    const double width = lead + text_width(shortened(key.label, room));
    if (at.x + width > figure_width - 4) at = {indent, at.y + 18};
    symbol({at.x + (lead / 2) - 2, at.y}, key.symbol, key.fill, key.shape, 3.5);
    text({at.x + lead, at.y}, key.label, {.room = room});
    at.x += width + 14;
  }
  return at.y + 10;
}

double Svg::shade_legend(double top, std::string_view title, std::string_view low,
                         std::string_view high) {
  constexpr int steps = 20;
  for (int step = 0; step < steps; ++step)
    rectangle({130 + (7.0 * step), top + 4, 7.5, 10}, shade(step / (steps - 1.0)));
  text({124, top + 9}, low, {.anchor = Anchor::end, .room = 122});
  text({277, top + 9}, high, {.room = 120});
  text({figure_width / 2, top + 26}, title, {.anchor = Anchor::middle, .fill = muted, .room = 380});
  return top + 36;
}

std::string Svg::finish(std::string_view title, double height) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" aria-label="{2}" )"
      R"(font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="{3}" stroke-linejoin="round">)"
      "\n"
      R"(<rect width="{0}" height="{1}" fill="#ffffff"/>)"
      "\n{4}</svg>\n",
      figure_width, std::ceil(height + 4), escaped(title), font_size, body_);
}

}  // namespace hingewood::reporting
