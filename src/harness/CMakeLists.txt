gradex_module(harness COLD
  SOURCES check_values.cpp device.cpp exchange_choice.cpp exchange_trial.cpp job.cpp job_placement.cpp
          progress.cpp run_header.cpp sweep.cpp sweep_heading.cpp timing.cpp traffic.cpp watchdog.cpp
          step/buffers.cpp step/comparison.cpp step/description.cpp step/plan.cpp step/runner.cpp
          step/steps.cpp step/teams.cpp
          train/gradient_audit.cpp train/on_servers.cpp train/server.cpp train/synchronous.cpp
          train/training.cpp train/worker.cpp
          probe/bisection.cpp probe/curves.cpp probe/interference.cpp probe/pairs.cpp
          probe/probe.cpp probe/probe_context.cpp probe/message_timer.cpp
          io/input_data.cpp io/io.cpp io/read_bench.cpp io/storage_context.cpp io/trainer.cpp io/listing_bench.cpp io/checkpoint_bench.cpp
          dispatch/time_breakdown.cpp dispatch/controller.cpp dispatch/dispatch.cpp dispatch/slice_collectives.cpp
          dispatch/overhead_search.cpp dispatch/graph_runner.cpp dispatch/shard_runner.cpp tracing.cpp
  PUBLIC gradex_acceptance gradex_decision gradex_emulate gradex_model gradex_placement gradex_results gradex_runtime
         gradex_dispatch gradex_storage gradex_survey gradex_workload Threads::Threads)
