#include "workload/workload.hpp"

#include <cmath>

#include "core/errors.hpp"
#include "workload/buckets.hpp"
#include "workload/catalogue.hpp"
#include "workload/stages.hpp"

namespace gradex::workload {
namespace {

constexpr Seconds assumed_compute{0.1};

void set_compute_time(Workload& workload, std::optional<Seconds> given) {
  const Model& model = workload.model;
  if (given || model.work_rate == 0) {
    workload.compute = given.value_or(assumed_compute);
    workload.compute_basis = given ? "given" : "assumed";
    return;
  }
  const double forward =
      pipeline_work(workload) / workload.layout[Axis::pipeline] / model.work_rate;
  workload.compute = Seconds{(1 + backward_cost) * forward * workload.microbatches};
  workload.compute_basis = model.work_basis;
}

}  // namespace

std::size_t Workload::bucket_bytes() const {
  return model.bucket_per_tensor ? 0 : default_bucket_bytes;
}

std::size_t Workload::scaled(std::size_t elements) const {
  return static_cast<std::size_t>(std::ceil(static_cast<double>(elements) * scale));
}

double pipeline_work(const Workload& workload) {
  Layout one_stage = workload.layout;
  one_stage[Axis::pipeline] = 1;
  double work = 0;
  for (const Layer& layer : stage_layers(workload.model, one_stage, 0)) work += layer.work();
  return work * workload.batch;
}

Workload make_workload(const WorkloadRequest& request, int ranks) {
  const Proxy* proxy = find_proxy(request.model);
  const Layout layout = proxy && !request.layout
                            ? proxy->layout(ranks)
                            : parse_layout(request.layout.value_or("data"), ranks);
  return laid_out(proxy ? proxy->model(layout) : load_model(request.model, request.model_options),
                  layout, request);
}

Workload laid_out(Model model, const Layout& layout, const WorkloadRequest& request) {
  if (request.model_options.sequence > 0 && model.sequence == 0) {
    fail("{} has no sequence length to set; leave --sequence out", model.name);
  }
  if (const std::string reason = misfit(model, layout); !reason.empty())
    fail("{}; change --layout", reason);

  Workload workload{std::move(model), layout, request.type};
  const int stages = layout[Axis::pipeline];
  workload.batch = request.batch.value_or(workload.model.batch);
  workload.microbatches = request.microbatches.value_or(stages > 1 ? 2 * stages : 1);
  workload.bucket_cap_given = request.bucket_cap_given;
  set_compute_time(workload, request.compute);
  return workload;
}

}  // namespace gradex::workload
