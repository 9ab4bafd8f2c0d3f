#include "cli/man_page.hpp"

#include "core/text.hpp"

namespace gradex::cli {
namespace {

constexpr std::string_view man_opening = R"(.nh
.ad l
.SH NAME
gradex \- benchmarks for the gradient exchange of distributed training
.SH SYNOPSIS
.B gradex
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
gradex times collectives, training steps, input pipelines and dispatch on real MPI ranks, emulates
and predicts them on other fabrics, and compares what could be bought.
.PP
Sizes like 64K and 25MiB are powers of 1024, and like 1GB of 1000. Rates are like 400Gb/s or 50GB/s,
and times like 80ns, 10ms or 2s.
.SH COMMANDS
)";

constexpr std::string_view man_closing = R"(.SH ENVIRONMENT
.TP
.B GRADEX_TUNING
A table from
.B gradex tune
for the algorithm
.BR auto .
.TP
.BR AWS_ACCESS_KEY_ID ", " AWS_SECRET_ACCESS_KEY ", " AWS_SESSION_TOKEN ", " AWS_REGION ", " AWS_ENDPOINT_URL
The object store of
.BR "gradex io" .
.TP
.B MPIEXEC
The launcher that
.B gradex emulate
starts.
.SH EXIT STATUS
0 on success; 1 for a wrong result, a missed threshold or a failure at run time; 2 for bad input.
.SH SEE ALSO
.BR mpirun (1),
.BR srun (1),
and the manual in
.IR share/doc/gradex .
)";

/// Escapes text so that roff prints it literally and commands can be copied.
std::string roff_text(std::string_view text) {
  const std::map<char, std::string_view> escapes{
      {'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'"', "\\(dq"}};
  std::string safe = text.starts_with('.') ? "\\&" : "";
  for (const char c : text)
    safe += escapes.contains(c) ? std::string{escapes.at(c)} : std::string(1, c);
  return safe;
}

std::string man_entry(const Flag& flag) {
  std::string heading;
  for (const std::string& name :
       flag.is_positional() ? std::vector<std::string>{} : split(flag.names, ','))
    heading += fmt::format(R"({}\fB{}\fR)", heading.empty() ? "" : ", ", roff_text(name));
  if (!flag.value.empty())
    heading += fmt::format(R"({}\fI{}\fR)", heading.empty() ? "" : " ", roff_text(flag.value));
  return fmt::format(".TP\n{}\n{}.\n", heading, roff_text(flag.full_help()));
}

}  // namespace

std::string man_page(std::span<const Command> commands) {
  std::string page = ".TH GRADEX 1 \"\" \"gradex " GRADEX_VERSION "\"\n" + std::string{man_opening};
  for (const Command& command : commands) {
    page += fmt::format(".SS gradex {}\n{}.{}\n", command.name, roff_text(command.summary),
                        command.measures() ? " Start it under mpirun or srun." : "");
    for (const Flag& flag : command.flags) page += man_entry(flag);
    page += fmt::format(".PP\nExamples:\n.PP\n.EX\n{}.EE\n", roff_text(command.examples));
  }
  return page + std::string{man_closing};
}

}  // namespace gradex::cli
