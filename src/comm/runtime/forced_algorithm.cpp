#include "comm/runtime/forced_algorithm.hpp"

#include <bit>
#include <cstdlib>

#include "comm/runtime/mpi_handle.hpp"
#include "comm/runtime/session.hpp"
#include "core/units.hpp"

namespace gradex::comm {
namespace {

enum ForcedId { ring_id = 4, segmented_ring_id, rabenseifner_id };

/// A control variable of the MPI tool interface (MPI_T).
class ControlVariable {
 public:
  explicit ControlVariable(const char* name) {
    // Initializing MPI_T is slow, so it is never finalized.
    static const bool started = [] {
      int provided = 0;
      return MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS;
    }();
    int index = 0;
    if (!started || MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS ||
        MPI_T_cvar_handle_alloc(index, nullptr, &handle_, &length_) != MPI_SUCCESS) {
      fail<Unsupported>("it needs Open MPI's 'tuned' component, which {} is not using",
                        Session::library());
    }
  }
  ControlVariable(const ControlVariable&) = delete;
  ControlVariable& operator=(const ControlVariable&) = delete;
  ~ControlVariable() {
    if (original_) MPI_T_cvar_write(handle_, &*original_);
    MPI_T_cvar_handle_free(&handle_);
  }

  /// Whether the value is a non-zero number or a non-empty string.
  bool is_set() const {
    std::vector<int> value(length_ + 1);
    check_mpi(MPI_T_cvar_read(handle_, value.data()));
    return value.front() != 0;
  }

  /// Sets the value until this object is destroyed.
  void set_for_now(int value) {
    int before = 0;
    check_mpi(MPI_T_cvar_read(handle_, &before));
    if (MPI_T_cvar_write(handle_, &value) != MPI_SUCCESS)
      fail<Unsupported>("this site's Open MPI does not let its algorithm be chosen");
    original_ = before;
  }

 private:
  MPI_T_cvar_handle handle_{};
  int length_ = 0;
  std::optional<int> original_;
};

std::size_t min_elements(int id, std::size_t ranks, std::size_t element_bytes) {
  if (id == segmented_ring_id) return ranks * forced_segment_bytes / element_bytes;
  if (id == rabenseifner_id) return std::bit_floor(ranks);
  return id == ring_id ? ranks : 0;
}

}  // namespace

void allow_forced_algorithms() { setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 1); }

std::shared_ptr<MpiHandle> with_forced_allreduce(const World& world, int id, std::size_t count,
                                                 std::size_t element_bytes) {
  std::optional<ControlVariable> algorithm;
  std::optional<ControlVariable> segment;

  world.collective_try([&] {
    if (!ControlVariable{"coll_tuned_use_dynamic_rules"}.is_set())
      fail<Unsupported>("coll_tuned_use_dynamic_rules is off");
    if (ControlVariable{"coll_tuned_dynamic_rules_filename"}.is_set())
      fail<Unsupported>("an Open MPI rules file is set, and would override it");
    if (world.size() == 1) fail<Unsupported>("Open MPI runs no algorithm on one rank");
    if (const std::size_t fewest = min_elements(id, world.size(), element_bytes); count < fewest)
      fail<Unsupported>("Open MPI runs another algorithm below {}",
                        format_exact_size(fewest * element_bytes));
    algorithm.emplace("coll_tuned_allreduce_algorithm").set_for_now(id);
    segment.emplace("coll_tuned_allreduce_algorithm_segmentsize").set_for_now(forced_segment_bytes);
  });
  // A communicator keeps the settings that were in effect when it was created.
  MPI_Info hints = MPI_INFO_NULL;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "ompi_comm_coll_preference", "tuned");
  MPI_Comm forced = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup_with_info(world.handle().get(), hints, &forced));
  MPI_Info_free(&hints);

  return std::make_shared<MpiHandle>(forced);
}

}  // namespace gradex::comm
