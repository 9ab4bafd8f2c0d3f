#pragma once

#include <string>

#include "core/text_table.hpp"
#include "records/labels.hpp"

namespace gradex::analyze {

/// The result is safe both as an element's text and as a quoted attribute.
std::string escape_html(std::string_view text);

/// The first row is the heading, and the first `text_columns` columns are left-aligned.
std::string html_table(const TextTable& rows, std::size_t text_columns);
/// `body` is markup; the rest is text. `kind` says how the figures were obtained.
std::string html_figure(std::string_view title, records::Kind kind, std::string_view body,
                        std::string_view note = {});

inline constexpr std::size_t series_colours = 8;
/// The colours are distinguishable with most kinds of colour blindness.
std::string_view series_colour(std::size_t index);

}  // namespace gradex::analyze
