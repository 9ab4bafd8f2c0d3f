#include "workload/layout.hpp"

#include <map>
#include <optional>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex::workload {
namespace {

constexpr int max_layout_ranks = 1 << 24;

struct LayoutForm {
  Layout layout;
  std::optional<Axis> rest;
  double product = 1;
};

std::string usual_spelling(const std::string& name) {
  static const std::map<std::string, std::string> spellings{
      {"dp", "data"},     {"ddp", "data"},        {"fsdp", "sharded"}, {"pp", "pipeline"},
      {"tp", "operator"}, {"tensor", "operator"}, {"ep", "expert"},    {"experts", "expert"}};
  const auto found = spellings.find(lower(name));
  return found == spellings.end() ? name : found->second;
}

LayoutForm read_layout(std::string_view text) {
  std::vector<std::string> names{axis_names.names.begin(), axis_names.names.end()};
  names.emplace_back("sharded");
  LayoutForm form;
  std::array<bool, 4> named{};
  for (const std::string& item : split(text, ',')) {
    const std::vector<std::string> parts = split(item, '=');
    if (parts.size() > 2 || item.empty() ||
        std::isdigit(static_cast<unsigned char>(item[0])) != 0) {
      fail("'{}' is not a layout; write it like data, sharded or data=2,pipeline=2,operator=2",
           text);
    }
    const std::size_t index = find_name(usual_spelling(parts[0]), names, "axis");
    const Axis axis = index < named.size() ? static_cast<Axis>(index) : Axis::data;
    form.layout.sharded = form.layout.sharded || index == named.size();
    if (std::exchange(named[static_cast<std::size_t>(axis)], true)) {
      fail("the {} axis is given twice; keep one", axis_names[axis]);
    }
    if (parts.size() == 2) {
      form.layout[axis] =
          with_context(parts[0], [&] { return parse_int(parts[1], 1, max_layout_ranks); });
      form.product *= form.layout[axis];
    } else if (std::exchange(form.rest, axis)) {
      fail("only one axis can take the ranks that are left; write the others like {}=2", parts[0]);
    }
  }
  if (!form.rest && !named[static_cast<std::size_t>(Axis::data)]) form.rest = Axis::data;
  if (form.layout.sharded && named[static_cast<std::size_t>(Axis::expert)]) {
    fail("sharded and expert do not combine; use data with expert");
  }
  return form;
}

}  // namespace

std::string Layout::text() const {
  std::string text = fmt::format("{}={}", sharded ? "sharded" : "data", (*this)[Axis::data]);
  for (const Axis axis : {Axis::pipeline, Axis::operators, Axis::expert}) {
    if ((*this)[axis] > 1) text += fmt::format(",{}={}", axis_names[axis], (*this)[axis]);
  }
  return text;
}

int ranks_for(std::string_view layout, int usual) {
  const LayoutForm form = read_layout(layout);
  if (form.product > max_layout_ranks)
    fail("the layout is past the limit of {} ranks", max_layout_ranks);
  const auto fixed = static_cast<int>(form.product);
  return form.rest && usual % fixed == 0 ? usual : fixed;
}

Layout parse_layout(std::string_view text, int ranks) {
  LayoutForm form = read_layout(text);
  const bool divides = form.product <= ranks && ranks % static_cast<int>(form.product) == 0;
  if (form.rest ? !divides : form.product != ranks) {
    fail(
        "the layout {} multiplies to {:.0f}, and there {} {}; use {}{:.0f} ranks, or change a size",
        text, form.product, ranks == 1 ? "is" : "are", counted(ranks, "rank"),
        form.rest ? "a multiple of " : "", form.product);
  }
  if (form.rest) form.layout[*form.rest] = ranks / static_cast<int>(form.product);
  return form.layout;
}

}  // namespace gradex::workload
