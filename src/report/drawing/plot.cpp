#include "report/drawing/plot.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>

namespace hingewood::reporting {
namespace {

double round_step(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * 0.8) return factor * power;
  }
  return 10 * power;
}

std::string tick_text(double value, double step, double largest) {
  if (value == 0) return "0";
  if (largest >= 1e10 || step < 1e-5) {
    return fmt::format("{:.{}g}", value,
                       static_cast<int>(std::clamp(std::log10(largest / step) + 2, 1.0, 17.0)));
  }
  if (step >= 1e5 && largest >= 1e6) return fmt::format("{:.12g}M", value / 1e6);
  if (step >= 1e3 && largest >= 1e4) return fmt::format("{:.12g}k", value / 1e3);
  return fmt::format("{:.{}f}", value,
                     std::max(0, static_cast<int>(-std::floor(std::log10(step) + 1e-9))));
}

/// On the first days of months or years.
std::vector<Tick> calendar_ticks(double low, double high) {
  using namespace std::chrono;
  const double least = (high - low) / 30.4 / 4;
  int step = 12 * static_cast<int>(std::max(1.0, round_step(least / 12)));
  for (const int shorter : {6, 3, 2, 1}) step = shorter >= least ? shorter : step;
  const int first_year =
      static_cast<int>(year_month_day(sys_days(days(static_cast<int>(low)))).year());
  std::vector<Tick> ticks;
  for (int index = std::max(first_year, 0) * 12 / step * step;; index += step) {
    const sys_days start = year(index / 12) / ((index % 12) + 1) / 1;
    const auto value = static_cast<double>(start.time_since_epoch().count());
    if (value > high) return ticks;
    if (value < low) continue;
    ticks.push_back({value, step >= 12 ? std::to_string(index / 12)
                                       : fmt::format("{}-{:02}", index / 12, (index % 12) + 1)});
  }
}

double widest(std::span<const std::string> texts) {
  double width = 0;
  for (const std::string& text : texts) width = std::max(width, text_width(text));
  return width;
}

Axis lane_axis(std::span<const std::string> names) {
  Axis axis = {"", static_cast<double>(names.size()) - 0.4, -0.6};
  for (const std::string& name : names)
    axis.ticks.push_back({static_cast<double>(axis.ticks.size()), name});
  return axis;
}

}  // namespace

Axis make_axis(std::string title, double low, double high, const Notation& notation,
               double tick_count) {
  constexpr double far = 1e300;  // The span must not overflow.
  low = std::clamp(low, -far, far);
  high = std::clamp(high, -far, far);
  const double largest = std::max(std::abs(low), std::abs(high));
  if (!(high - low > std::max(largest * 1e-13, 1 / far))) {
    const double middle = std::isfinite(low) ? low : 0;
    high = middle + std::max(1.0, std::abs(middle) / 100);
    low = middle - (high - middle);
  }
  const bool percent = notation.unit == "%";
  if (!notation.unit.empty() && !percent) title += " (" + notation.unit + ")";
  Axis axis = {std::move(title), low, high};
  if (!notation.levels.empty()) {
    const double last = std::min(high, static_cast<double>(notation.levels.size() - 1));
    const auto step = static_cast<int>(std::ceil((high - low) / tick_count));
    for (auto rank = static_cast<int>(std::ceil(std::max(low, 0.0))); rank <= last; rank += step)
      axis.ticks.push_back({static_cast<double>(rank), notation.spell(rank)});
    return axis;
  }
  const bool is_instant = notation.meaning != Meaning::number && largest < 2e6;
  if (is_instant && notation.meaning == Meaning::date && high - low > 70) {
    axis.ticks = calendar_ticks(low, high);
    return axis;
  }
  const double step = round_step((high - low) / (is_instant ? 3 : tick_count));
  const double first = std::ceil((low / step) - 1e-9);
  for (int index = 0; index < 20 && (first + index) * step <= high + (step * 1e-9); ++index) {
    const double value = (first + index) * step;
    const double scale = percent ? 100 : 1;
    axis.ticks.push_back({value, is_instant
                                     ? value_text(value, notation)
                                     : tick_text(scale * value, scale * step, scale * largest) +
                                           (percent ? "%" : "")});
  }
  return axis;
}

Axis axis_around(std::string title, std::span<const double> values, const Notation& notation,
                 double tick_count) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) low = high = 0;
  const double room = (0.05 * high) - (0.05 * low);
  return make_axis(std::move(title), low - room, high + room, notation, tick_count);
}

std::string value_text(double value, const Notation& notation, int digits) {
  if (std::isnan(value)) return "missing";
  if (!notation.levels.empty()) return notation.spell(std::round(value));
  if (notation.meaning != Meaning::number && std::abs(value) < 2e6) {
    const bool is_date = notation.meaning == Meaning::date;
    const double exact = std::round(value * (is_date ? 1440 : 60));
    const double day = is_date ? std::floor(exact / 1440) : 0;
    const auto minutes = static_cast<std::int64_t>(std::abs(exact - (day * 1440)));
    const std::string clock = fmt::format("{:02}:{:02}", minutes / 60, minutes % 60);
    if (!is_date) return (exact < 0 ? "-" : "") + clock;
    return notation.spell(day) + (minutes == 0 ? "" : " " + clock);
  }
  if (notation.unit == "%") return number_text(100 * value, digits) + "%";
  return number_text(value, digits) + (notation.unit.empty() ? "" : " " + notation.unit);
}

Plot::Plot(Axis horizontal, Axis vertical, double height)
    : x_axis(std::move(horizontal)), y_axis(std::move(vertical)) {
  const bool has_title = !y_axis.title.empty();
  double labels = 0;
  for (const Tick& tick : y_axis.ticks) labels = std::max(labels, text_width(tick.label));
  const double left = std::min(labels, has_title ? 90.0 : 180.0) + (has_title ? 32 : 12);
  box = {left, 10, figure_width - left - 18, height};
}

// Far points are brought nearer, since renderers mishandle huge coordinates.
double Plot::x(double value) const {
  return box.left + (std::clamp(x_axis.share(value), -50.0, 50.0) * box.width);
}

double Plot::y(double value) const {
  return box.bottom() - (std::clamp(y_axis.share(value), -50.0, 50.0) * box.height);
}

double Plot::draw_axes(Svg& svg, bool grid) const {
  const auto middle = [&](const Tick& tick) {
    return std::min(x(tick.value), figure_width - (text_width(tick.label) / 2) - 1);
  };
  const auto collide = [&](const Tick& left, const Tick& right) {
    return std::abs(middle(right) - middle(left)) <
           ((text_width(left.label) + text_width(right.label)) / 2) + 6;
  };
  const bool crowded = std::ranges::adjacent_find(x_axis.ticks, collide) != x_axis.ticks.end();
  double depth = 20;
  for (const Tick& tick : x_axis.ticks) {
    const double place = x(tick.value);
    if (grid) svg.line({place, box.top}, {place, box.bottom()}, {faint});
    svg.line({place, box.bottom()}, {place, box.bottom() + 4}, {muted});
    if (crowded) {
      svg.text({place, box.bottom() + 10}, tick.label,
               {.anchor = Anchor::end, .fill = muted, .room = 80, .turn = 45});
      depth = std::max(depth, 16 + (0.71 * std::min(text_width(tick.label), 80.0)));
    } else {
      svg.text({middle(tick), box.bottom() + 13}, tick.label,
               {.anchor = Anchor::middle, .fill = muted, .room = box.width});
    }
  }
  const bool has_title = !y_axis.title.empty();
  for (const Tick& tick : y_axis.ticks) {
    const double place = y(tick.value);
    if (grid && has_title) svg.line({box.left, place}, {box.right(), place}, {faint});
    if (has_title) svg.line({box.left - 4, place}, {box.left, place}, {muted});
    svg.text({box.left - 7, place}, tick.label,
             {.anchor = Anchor::end,
              .fill = has_title ? muted : ink,
              .room = box.left - (has_title ? 32 : 12)});
  }
  svg.line({box.left, box.bottom()}, {box.right(), box.bottom()}, {muted});
  if (has_title) svg.line({box.left, box.top}, {box.left, box.bottom()}, {muted});
  const double half = std::min(text_width(x_axis.title), figure_width - 12) / 2;
  svg.text(
      {std::min(box.left + (box.width / 2), figure_width - half - 6), box.bottom() + depth + 11},
      x_axis.title, {.anchor = Anchor::middle, .room = figure_width - 12});
  svg.text({11, box.top + (box.height / 2)}, y_axis.title,
           {.anchor = Anchor::middle, .room = box.height + 12, .turn = 90});
  return box.bottom() + depth + 24;
}

Lanes::Lanes(Svg& svg, std::span<const std::string> names, Axis axis, double lane_height)
    : plot(std::move(axis), lane_axis(names),
           lane_height * (static_cast<double>(names.size()) + 0.2)),
      bottom(plot.draw_axes(svg)) {}

void Lanes::bar(Svg& svg, std::size_t lane, double from, double to, std::string_view fill) const {
  svg.rectangle(
      {std::min(x(from), x(to)), y(lane) - 7, std::max(std::abs(x(to) - x(from)), 0.8), 14}, fill);
}

void Lanes::whisker(Svg& svg, std::size_t lane, double from, double to) const {
  if (from == to) return;
  svg.outline(fmt::format("M{:.1f} {:.1f}v6m0 -3H{:.1f}m0 -3v6", x(from), y(lane) - 3, x(to)));
}

void Lanes::rule(Svg& svg, double value, const Stroke& stroke) const {
  svg.line({x(value), plot.box.top}, {x(value), plot.box.bottom()}, stroke);
}

double HeatMap::draw(Svg& svg) const {
  const double label_room = std::min(widest(rows), 100.0);
  const double left = label_room + 32;
  const double width =
      std::min((figure_width - left - 12) / static_cast<double>(columns.size()), 110.0);
  const double height = std::clamp(260 / static_cast<double>(rows.size()), 15.0, 52.0);
  const Box box = {left, 10, width * static_cast<double>(columns.size()),
                   height * static_cast<double>(rows.size())};
  const double size = std::min(font_size, font_size * (width - 8) / std::max(widest(texts), 1.0));
  const auto cell_box = [&](std::size_t cell) {
    const std::size_t line = cell / columns.size();
    return Box{left + (width * static_cast<double>(cell % columns.size())),
               box.top + (height * static_cast<double>(line)), width, height};
  };
  for (std::size_t cell = 0; cell < shares.size(); ++cell) {
    if (std::isnan(shares[cell])) continue;
    const Box place = cell_box(cell);
    svg.rectangle(place, shade(shares[cell]), "#ffffff");
    if (size < 9) continue;
    svg.text({place.left + (width / 2), place.top + (height / 2)}, texts[cell],
             {.anchor = Anchor::middle,
              .fill = shares[cell] > 0.66 ? "#ffffff" : ink,
              .size = std::floor(size)});
  }
  svg.rectangle(box, "none", faint);
  if (marked < shares.size()) {
    const Box place = cell_box(marked);
    svg.outline(fmt::format("M{:.1f} {:.1f}h{:.1f}v{:.1f}H{:.1f}z", place.left, place.top, width,
                            height, place.left),
                {colour(1), 3});
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    svg.text({left - 6, cell_box(row * columns.size()).top + (height / 2)}, rows[row],
             {.anchor = Anchor::end, .fill = muted, .room = label_room});
  }
  const bool upright = widest(columns) > width - 2;
  const double depth = upright ? std::min(widest(columns), 100.0) + 8 : 20;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    svg.text({cell_box(column).left + (width / 2), box.bottom() + (upright ? 6 : 12)},
             columns[column],
             {.anchor = upright ? Anchor::end : Anchor::middle,
              .fill = muted,
              .room = 110,
              .size = upright ? std::min(std::floor(width) - 2, font_size) : font_size,
              .turn = upright ? 90.0 : 0.0});
  }
  svg.text({left + (box.width / 2), box.bottom() + depth + 11}, column_title,
           {.anchor = Anchor::middle, .room = box.width});
  svg.text({11, box.top + (box.height / 2)}, row_title,
           {.anchor = Anchor::middle, .room = box.height + 16, .turn = 90});
  return box.bottom() + depth + 24;
}

std::string contour(const Field& field, double level, const Box& box) {
  // Marching squares. A copy of the rim and then a rim below every level close each path.
  constexpr std::size_t rim = 2;
  const std::size_t side = field.side + (2 * rim);
  const auto height_at = [&](std::size_t corner) {
    const std::size_t column = corner % side;
    const std::size_t line = corner / side;
    if (column == 0 || line == 0 || column == side - 1 || line == side - 1) return -1.0;
    const auto inner = [&](std::size_t index) {
      return std::clamp(index, rim, side - rim - 1) - rim;
    };
    const double height = field.values[(inner(line) * field.side) + inner(column)] - level;
    return std::isnan(height) ? -1 : std::clamp(height, -1e300, 1e300);
  };
  using Edge = std::pair<std::size_t, std::size_t>;
  std::map<Edge, Edge> next;
  for (std::size_t cell = 0; cell + side + 1 < side * side; ++cell) {
    if (cell % side == side - 1) continue;
    const std::array corners = {cell, cell + 1, cell + side + 1, cell + side};
    const auto inside = [&](std::size_t turn) { return height_at(corners[turn % 4]) >= 0; };
    const auto edge = [&](std::size_t turn) -> Edge {
      return std::minmax(corners[turn % 4], corners[(turn + 1) % 4]);
    };
    for (std::size_t entry = 0; entry < 4; ++entry) {
      if (inside(entry) || !inside(entry + 1)) continue;
      std::size_t exit = entry + 1;
      while (inside(exit + 1)) ++exit;
      next[edge(entry)] = edge(exit);
    }
  }
  const auto crossing = [&](const Edge& edge) {
    const double part = height_at(edge.first) / (height_at(edge.first) - height_at(edge.second));
    const auto along = [&](std::size_t from, std::size_t to) {
      return (std::lerp(static_cast<double>(from), static_cast<double>(to), part) - rim) /
             static_cast<double>(field.side - 1);
    };
    return Point{box.left + (box.width * along(edge.first % side, edge.second % side)),
                 box.bottom() - (box.height * along(edge.first / side, edge.second / side))};
  };
  std::string path;
  while (!next.empty()) {
    std::vector<Point> loop;
    for (auto step = next.begin(); step != next.end();) {
      const Point point = crossing(step->first);
      if (const std::size_t count = loop.size(); count >= 2) {
        const Point start = loop[count - 2];
        const double bend = ((loop.back().x - start.x) * (point.y - start.y)) -
                            ((loop.back().y - start.y) * (point.x - start.x));
        if (std::abs(bend) < 0.05 * std::hypot(point.x - start.x, point.y - start.y))
          loop.pop_back();
      }
      loop.push_back(point);
      const Edge following = step->second;
      next.erase(step);
      step = next.find(following);
    }
    path += path_through(loop) + "z";
  }
  return path;
}

}  // namespace hingewood::reporting
