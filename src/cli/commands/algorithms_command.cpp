#include "cli/commands/commands.hpp"
#include "cli/flags/exchange_flags.hpp"
#include "cli/flags/fabric_flags.hpp"
#include "cli/flags/output_flags.hpp"
#include "collectives/catalogue.hpp"
#include "comm/schedule/dump.hpp"
#include "comm/verify/checker.hpp"
#include "core/text.hpp"
#include "core/text_table.hpp"
#include "records/catalogue_records.hpp"

namespace gradex {
namespace {

constexpr int max_checked_ranks = 16384;
constexpr int default_checked_ranks = 32;

struct AlgorithmQuery {
  std::vector<const Algorithm*> algorithms;
  std::optional<Collective> collective;
  int ranks;
  std::optional<int> group_size;
  std::optional<int> servers;
  std::optional<Grid> grid;

  Request request(Collective of, int rank_count) const {
    int size = 1;
    while (size * size < rank_count) size *= 2;
    return {of, Groups::consecutive(rank_count, group_size.value_or(size)), 0, servers, grid};
  }

  Request request(const Algorithm& algorithm) const {
    return request(collective.value_or(algorithm.collectives.front()), ranks);
  }
};

CheckResult check_algorithm(const Algorithm& algorithm, const Request& request) {
  const Problem problem = make_problem(algorithm, request);
  return check(problem, [&](int rank) { return algorithm.schedule(problem, rank); });
}

std::vector<std::string> supported_collectives(const Algorithm& algorithm) {
  std::vector<std::string> names;
  for (const Collective each : algorithm.collectives) names.emplace_back(collective_names[each]);
  return names;
}

void list(const AlgorithmQuery& query, Output& output) {
  TextTable costs{
      {"algorithm", "collective", "rounds", "sent by a rank", "rounds here", "sent here"}};
  TextTable ideas;
  for (const Algorithm* algorithm : query.algorithms) {
    const Request request = query.request(*algorithm);
    if (!algorithm->serves(request.collective)) continue;
    const std::string name{algorithm->name};
    const std::string collective{collective_names[request.collective]};
    AlgorithmRecord record{name, std::string{algorithm->summary}, supported_collectives(*algorithm),
                           collective, query.ranks};
    ideas.push_back({name, fmt::format("{}. Does {}.", algorithm->summary,
                                       list_of(supported_collectives(*algorithm), "and"))});
    if (algorithm->schedule) {
      auto& row = costs.emplace_back(std::vector<std::string>{name, collective, "", "", "-", "-"});
      if (request.collective == algorithm->collectives.front()) {
        record.rounds_formula = row[2] = algorithm->rounds;
        record.bytes_formula = row[3] = algorithm->bytes;
      }
      try {
        const CheckResult verdict = check_algorithm(*algorithm, request);
        if (verdict.flaw) fail<Error>("{} is broken: {}", name, *verdict.flaw);
        record.rounds = verdict.rounds;
        record.buffers_sent = verdict.buffers_sent;
        row[4] = std::to_string(verdict.rounds);
        row[5] = fmt::format("{:.2f} B", verdict.buffers_sent);
      } catch (const Unsupported& reason) {
        record.reason = reason.what();
      }
    }
    output.record(record);
  }
  const Groups groups = query.request(Collective::allreduce, query.ranks).groups;
  output.text(
      format_table("<<", ideas) + "\n" + format_table("<<<<>>", costs) + "\n" +
      wrap_text(fmt::format("The buffer is B bytes. The formulas hold for powers of two. The "
                            "'here' columns are counted from the schedules for P = {} ranks in M = "
                            "{} groups of N = {}. 'gradex algorithms NAME' prints a schedule.",
                            query.ranks, groups.count(), groups.largest()),
                page_width));
}

void show_rank(const Algorithm& algorithm, const Problem& problem, int rank, Output& output) {
  const Schedule schedule = algorithm.schedule(problem, rank);
  output.text(fmt::format("\nrank {}{}\n", rank, problem.is_worker(rank) ? "" : " (server)"));
  for (std::size_t lane = 0; lane < schedule.lanes.size(); ++lane) {
    const std::string prefix = schedule.lanes.size() > 1 ? fmt::format("lane {}, ", lane) : "";
    for (const auto& line : describe(schedule.lanes[lane])) {
      output.record(ScheduleRecord{std::string{algorithm.name}, rank, lane, line});
      output.text(wrap_text(fmt::format("  {}{}", prefix, line), page_width, 6));
    }
  }
}

void show(const AlgorithmQuery& query, const Problem& problem, std::optional<int> only_rank,
          Output& output) {
  const Algorithm& algorithm = *query.algorithms.front();
  output.text(fmt::format("{}: {}.\n{} on {} in {}; the buffer is {}.\n", algorithm.name,
                          algorithm.summary, collective_names[problem.collective],
                          counted(problem.ranks(), "rank"),
                          counted(problem.groups.count(), "group"),
                          counted(algorithm.schedule(problem, 0).blocks, "block")));
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    if (rank == only_rank.value_or(rank)) show_rank(algorithm, problem, rank, output);
  }
}

/// Checks one collective of an algorithm on each rank count from `min_ranks` to `query.ranks`.
CheckRecord prove(const AlgorithmQuery& query, const Algorithm& algorithm, Collective collective,
                  int min_ranks) {
  std::vector<int> proved;
  Status status = Status::ok;
  std::string reason;
  for (int ranks = min_ranks; ranks <= query.ranks && status == Status::ok; ++ranks) {
    try {
      const CheckResult verdict = check_algorithm(algorithm, query.request(collective, ranks));
      if (verdict.flaw) {
        status = Status::failed;
        reason = fmt::format("on {}: {}", counted(ranks, "rank"), *verdict.flaw);
        continue;
      }
      proved.push_back(ranks);
      if (verdict.blocks_checked < verdict.blocks) {
        reason =
            fmt::format("sums sampled on {} of {} blocks", verdict.blocks_checked, verdict.blocks);
      }
    } catch (const Unsupported& why) {
      reason = fmt::format("not on {}: {}", counted(ranks, "rank"), why.what());
    }
  }
  if (proved.empty() && status == Status::ok) status = Status::skipped;
  return {std::string{algorithm.name}, std::string{collective_names[collective]},
          compact_list(proved), status, reason};
}

bool prove_all(const AlgorithmQuery& query, int min_ranks, Output& output) {
  TextTable rows{{"algorithm", "collective", "proved on ranks", "verdict"}};
  bool sound = true;
  for (const Algorithm* algorithm : query.algorithms) {
    for (const Collective collective : algorithm->collectives) {
      if (!algorithm->schedule || collective != query.collective.value_or(collective)) continue;
      const CheckRecord record = prove(query, *algorithm, collective, min_ranks);
      output.record(record);
      rows.push_back({record.name, record.collective, record.ranks,
                      fmt::format("{}{}{}", status_names[record.status],
                                  record.reason.empty() ? "" : "; ", record.reason)});
      sound = sound && record.status != Status::failed;
    }
  }
  output.text(
      format_table("<<<<", rows) +
      "\nok: every contribution arrives exactly once, all ranks add in the same order, and\n"
      "nothing deadlocks even if every send waits for its receive.\n");
  return sound;
}

AlgorithmQuery algorithm_query(const Arguments& arguments) {
  const bool usual_range = arguments.given("--check") && !arguments.given("--ranks");
  AlgorithmQuery query{
      .ranks =
          usual_range ? default_checked_ranks : arguments.integer("--ranks", 1, max_checked_ranks),
      .group_size = arguments.optional_integer("--group-size", 1, max_checked_ranks),
      .servers = arguments.optional_integer("--servers", 1, max_checked_ranks)};
  if (arguments.given("--grid")) {
    const int places = query.grid.emplace(arguments.value("--grid", parse_grid)).ranks();
    if (places > max_checked_ranks || (arguments.given("--ranks") && places != query.ranks)) {
      fail("--grid has {} places; the limit is {}, and --ranks must match it or be left out",
           places, max_checked_ranks);
    }
    query.ranks = places;
  }
  if (arguments.given("--collective"))
    query.collective = arguments.value("--collective", collective_names);
  if (!arguments.given("name")) {
    for (const Algorithm& algorithm : catalogue()) query.algorithms.push_back(&algorithm);
    return query;
  }
  const Algorithm& algorithm = find_algorithm(arguments.text("name"));
  if (!algorithm.schedule)
    fail("{} has no schedule of its own. {}.", algorithm.name, algorithm.summary);
  with_context(algorithm.name, [&] { make_problem(algorithm, query.request(algorithm)); });
  query.algorithms = {&algorithm};
  return query;
}

int describe_algorithms(const Arguments& arguments) {
  const AlgorithmQuery query = algorithm_query(arguments);
  const auto only_rank = arguments.optional_integer("--rank", 0, query.ranks - 1);
  CsvLayout csv =
      arguments.given("name") ? csv_layout<ScheduleRecord>() : csv_layout<AlgorithmRecord>();
  if (arguments.given("--check")) csv = csv_layout<CheckRecord>();
  Output output{output_options(arguments), csv};
  output.begin(RunRecord::starting(arguments.command_line()));

  bool sound = true;
  if (arguments.given("--check")) {
    sound = prove_all(query, arguments.given("--ranks") || query.grid ? query.ranks : 1, output);
  } else if (arguments.given("name")) {
    const Algorithm& algorithm = *query.algorithms.front();
    show(query, make_problem(algorithm, query.request(algorithm)), only_rank, output);
  } else {
    list(query, output);
  }
  output.end({sound ? Ending::complete : Ending::failed});
  return sound ? exit_success : exit_failure;
}

}  // namespace

Command algorithms_command() {
  return {
      .name = "algorithms",
      .summary = "List the algorithms, print their schedules, and check them",
      .flags = with_output_flags({
          Flag{"name", "NAME", "Print this algorithm's schedule, or with --check, check only it"}
              .among(algorithm_names()),
          {"--check", "",
           "Verify the schedules on 1 to 32 ranks, or on the number given by --ranks"},
          {"--ranks", "N", "Number of ranks, up to 16384", "8"},
          {"--rank", "R", "Print only this rank's schedule"},
          Flag{"--collective", "NAME",
               "allreduce, reduce-scatter, allgather, broadcast or alltoall"}
              .among(collective_names.list()),
          {"--group-size", "N", "Ranks in each group (default: about the square root of --ranks)"},
          {"--grid", "SIDES",
           "Arrange the ranks in a grid, like 4x8 (default: the closest to a square)"},
          {"--servers", "N", "Number of dedicated parameter servers"},
      }),
      .examples =
          "  gradex algorithms --ranks 64\n"
          "  gradex algorithms halving-doubling --ranks 6 --rank 1\n"
          "  gradex algorithms --check\n",
      .run = describe_algorithms};
}

}  // namespace gradex
