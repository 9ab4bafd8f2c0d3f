#include "records/keys.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "records/record.hpp"

namespace gradex::records {
namespace {

/// Appends directly to the line, because building a JSON document per row is too slow for a log of
/// a million rows.
void append_quoted(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::all_of(text.begin(), text.end(), is_plain)) {
    (out += '"').append(text) += '"';
  } else {
    out += json_text(text);
  }
}

template <class... Args>
std::string_view append_number(std::string& out, Args... args) {
  std::array<char, 32> digits{};
  const std::size_t length =
      std::to_chars(digits.begin(), digits.end(), args...).ptr - digits.begin();
  return std::string_view{out.append(digits.data(), length)}.substr(out.size() - length);
}

void separate(std::string& out) {
  if (out.back() != '{' && out.back() != '[') out += ',';
}

}  // namespace

bool Keys::has(std::string_view name, bool written) const {
  return reading() ? in_->contains(name) : written;
}

void Keys::refuse(std::string_view wanted) const {
  fail("'{}' is {}, but must be {}", path(), excerpt(json_text(*in_)), wanted);
}

std::string_view Keys::take_name(std::string_view& names) {
  const std::string_view name = names.substr(0, names.find(','));
  names.remove_prefix(std::min(name.size() + 2, names.size()));
  return name;
}

std::optional<Keys> Keys::enter(std::string_view name, unsigned rules) {
  Keys key = *this;
  key.parent_ = this;
  key.name_ = name;
  key.rules_ = rules;
  if (!reading()) {
    separate(*out_);
    append_quoted(*out_, name);
    *out_ += ':';
    return key;
  }
  const auto found = in_->find(name);
  if (found == in_->end() || found->is_null()) {
    if ((rules & required) != 0) fail("the record lacks the key '{}'", key.path());
    return std::nullopt;
  }
  key.in_ = &*found;
  return key;
}

Keys Keys::enter_item(std::size_t index) {
  Keys item = *this;
  if (reading()) item.in_ = &(*in_)[index];
  if (!reading()) separate(*out_);
  return item;
}

std::size_t Keys::open(char bracket, std::size_t size) {
  write({&bracket, 1});
  if (!reading()) return size;
  if (bracket == '[' ? !in_->is_array() : !in_->is_object())
    refuse(bracket == '[' ? "a list" : "an object");
  return in_->size();
}

void Keys::write(std::string_view text) {
  if (!reading()) *out_ += text;
}

std::string Keys::name_at(std::size_t index) const {
  return std::next(in_->begin(), static_cast<std::ptrdiff_t>(index)).key();
}

std::string Keys::path() const {
  const bool nested = parent_ != nullptr && !parent_->name_.empty();
  return nested ? fmt::format("{}.{}", parent_->path(), name_) : std::string{name_};
}

bool Keys::is_text() const { return in_->is_string(); }

void Keys::value(bool& truth) {
  if (!reading()) return write(truth ? "true" : "false");
  if (!in_->is_boolean()) refuse("true or false");
  truth = *in_;
}

void Keys::value(double& number) {
  if (reading()) {
    if (!in_->is_number()) refuse("a number");
    number = *in_;
    if (number < 0 && name_.ends_with("_us")) refuse("a time of 0 or more");
  } else if (!std::isfinite(number)) {
    write("null");
  } else {
    const std::string_view digits =
        (rules_ & exact) != 0 ? append_number(*out_, number)
                              : append_number(*out_, number, std::chars_format::general, 7);
    // A reader that infers types then sees the same one in every row.
    if (digits.find('.') == npos && digits.find('e') == npos) write(".0");
  }
}

void Keys::value(std::string& text) {
  if (!reading()) return append_quoted(*out_, text);
  if (!is_text()) refuse("text");
  text = *in_;
}

void Keys::value(Record& nested) {
  if (!reading()) return write(trim(nested.line()));
  open('{');
  nested = Record{*in_, ""};
}

long long Keys::whole_number(long long number, long long most) {
  if (!reading()) {
    append_number(*out_, number);
    return number;
  }
  if (!in_->is_number_integer() || *in_ < 0 || in_->get<std::uint64_t>() > std::uint64_t(most))
    refuse(fmt::format("a whole number from 0 to {}", most));
  return *in_;
}

std::size_t Keys::choice(std::size_t index, const std::string_view* names, std::size_t count) {
  if (!reading()) {
    append_quoted(*out_, names[index]);
    return index;
  }
  const std::vector<std::string> known(names, names + count);
  const auto found =
      std::find(known.begin(), known.end(), is_text() ? in_->get<std::string>() : "");
  if (found == known.end()) refuse(list_of(known, "or"));
  return found - known.begin();
}

}  // namespace gradex::records
