#include "cli/parser.hpp"

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/names.hpp"
#include "core/text.hpp"
#include "core/text_table.hpp"

namespace gradex::cli {
namespace {

constexpr std::size_t help_indent = 30;

std::string command_line(std::span<const std::string> words) {
  std::string line = "gradex";
  for (const auto& word : words) line += " " + shell_quoted(word);
  return line;
}

std::string overview(std::span<const Command> commands) {
  TextTable measuring;
  TextTable others;
  for (const auto& command : commands)
    (command.measures() ? measuring : others)
        .push_back({fmt::format("  {:<10}", command.name), command.summary});
  return "Benchmarks for the gradient exchange of distributed training.\n\n"
         "Usage: gradex COMMAND [OPTIONS]\n\nUnder mpirun or srun:\n" +
         format_table("<<", measuring) + "\nAs one process:\n" + format_table("<<", others) +
         "\n'gradex COMMAND --help' lists a command's options; 'gradex --version' prints the "
         "version.\n";
}

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  const std::string help{trim(wrap_text(flag.full_help(), page_width - help_indent))};
  if (flag.value.empty()) return app.add_flag(flag.names)->description(help);
  auto* option = app.add_option(flag.names)->description(help)->option_text(flag.value);
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (flag.repeats && option->get_positional()) option->expected(0, -1)->allow_extra_args();
  return option;
}

[[noreturn]] void refuse_unknown_argument(const Command& command, const std::string& word) {
  if (command.wraps_a_command && !word.starts_with('-')) {
    fail("unexpected argument '{}'; put -- before the command to run", word);
  }
  // A URL may hold a password.
  if (!word.starts_with('-') && word.find("://") != npos)
    fail("unexpected URL; see 'gradex {} --help' for its flag", command.name);
  if (!word.starts_with('-')) {
    fail("unexpected argument '{}'; see 'gradex {} --help'", word, command.name);
  }
  const std::string given = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
  if (command.hints.contains(given)) fail("unknown flag {}: {}", given, command.hints.at(given));
  std::vector<std::string> known;
  for (const auto& flag : command.flags) {
    if (flag.key().starts_with("--")) known.push_back(flag.key());
  }
  if (const auto nearest = nearest_name(given, known)) {
    fail("unknown flag {}; did you mean {}?", given, *nearest);
  }
  fail("unknown flag {}; see 'gradex {} --help'", given, command.name);
}

/// Deals with a flag that takes one value and was given several. Scripts override a setting by
/// repeating it, so the last one counts, with a warning. Several names or files ask for something
/// that the command cannot do, and are refused.
std::optional<std::string> check_repeats(const Command& command, const Flag& flag,
                                         const std::vector<std::string>& values) {
  if (flag.repeats || flag.value.empty() || flag.value.find(',') != npos) return std::nullopt;
  if (std::set(values.begin(), values.end()).size() < 2) return std::nullopt;
  for (const char* naming : {"NAME", "FILE", "DIR", "PATH", "URL", "SPEC", "LIST", "AXES"}) {
    // The values are left out, since a URL may hold a password.
    if (flag.value.find(naming) != npos) {
      fail("{} is given {} times, but 'gradex {}' takes one; run the command once for each",
           flag.key(), values.size(), command.name);
    }
  }
  return fmt::format("{} is given {} times; the last value, {}, overrides the others", flag.key(),
                     values.size(), values.back());
}

/// Refuses a file name whose extension implies another format. Neutral ones such as .txt pass.
void check_extension(const Flag& flag, const FileFormat& format, const std::string& path) {
  static const std::vector<std::string> known_extensions = split(
      ".bmp .bz2 .csv .db .doc .docx .dot .eps .feather .gif .gz .h5 .htm .html .ipynb .jpeg .jpg "
      ".json .jsonl .md .ndjson .npy .npz .ods .parquet .pdf .pkl .png .pptx .ps .sqlite .svg "
      ".svgz "
      ".tar .tex .tgz .tif .tiff .toml .tsv .webp .xls .xlsx .xml .xz .yaml .yml .zip .zst",
      ' ');
  const std::string extension = lower(std::filesystem::path{path}.extension().string());
  const std::vector<std::string> suitable = split(format.extensions, ' ');
  if (std::count(known_extensions.begin(), known_extensions.end(), extension) == 0 ||
      std::count(suitable.begin(), suitable.end(), extension) > 0)
    return;
  fail("{} writes {}, but '{}' ends in {}; end the name in {}", flag.key(), format.name, path,
       extension, suitable.front());
}

/// Records that `flag` writes `path`, and refuses a file that an earlier flag writes.
void claim_file(std::map<std::filesystem::path, std::string>& writers, const Flag& flag,
                const std::string& path) {
  std::error_code unknown;
  const std::filesystem::path file =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
  if (unknown || std::filesystem::is_other(file, unknown)) return;
  if (const auto [earlier, is_new] = writers.try_emplace(file, flag.key()); !is_new)
    fail("{} and {} need a file each", earlier->second, flag.key());
}

std::variant<Invocation, std::string> parse_flags(const Command& command,
                                                  std::span<const std::string> words) {
  CLI::App app{command.summary, "gradex " + command.name};
  app.allow_extras();
  app.get_formatter()->column_width(help_indent);
  std::vector<CLI::Option*> options;
  options.reserve(command.flags.size());
  for (const auto& flag : command.flags) options.push_back(declare(app, flag));

  const auto divider =
      command.wraps_a_command ? std::find(words.begin(), words.end(), "--") : words.end();
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(divider), words.rend() - 1));
  } catch (const CLI::CallForHelp&) {
    return fmt::format("{}\n\nExamples:\n{}", trim(app.help()), command.examples);
  } catch (const CLI::ParseError& error) {
    fail("{}; see 'gradex {} --help'", error.what(), command.name);
  }
  for (const auto& word : app.remaining()) {
    if (word != "--") refuse_unknown_argument(command, word);
  }

  std::map<std::string, Arguments::Entry> entries;
  std::vector<std::string> warnings;
  std::map<std::filesystem::path, std::string> writers;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Flag& flag = command.flags[i];
    const std::vector<std::string>& values = options[i]->results();
    if (const auto warning = check_repeats(command, flag, values)) warnings.push_back(*warning);
    if (flag.writes && !values.empty()) {
      check_extension(flag, *flag.writes, values.back());
      claim_file(writers, flag, values.back());
    }
    entries[flag.key()] = {fmt::format("{}", fmt::join(split(flag.names, ','), "/")), flag.fallback,
                           values};
  }
  return Invocation{&command,
                    {command_line(words),
                     std::move(entries),
                     {divider == words.end() ? divider : divider + 1, words.end()}},
                    std::move(warnings)};
}

}  // namespace

std::variant<Invocation, std::string> parse_command_line(std::span<const Command> commands,
                                                         std::span<const std::string> words) {
  if (words.empty()) fail("name a command.\n\n{}", trim(overview(commands)));
  const std::string& first = words.front();
  if (first == "--version") return "gradex " GRADEX_VERSION "\n";
  if (first == "-h" || first == "--help" || first == "help") {
    if (words.size() == 1) return overview(commands);
    return parse_command_line(commands, std::vector<std::string>{words[1], "--help"});
  }
  std::vector<std::string> names;
  for (const auto& command : commands) names.push_back(command.name);
  return parse_flags(commands[find_name(first, names, "command")], words);
}

}  // namespace gradex::cli
