gradex_module(harness COLD
  SOURCES check_values.cpp device.cpp exchange_choice.cpp exchange_trial.cpp job.cpp placing.cpp
          progress.cpp setting.cpp sweep.cpp sweep_heading.cpp timing.cpp traffic.cpp watchdog.cpp
          step/buffers.cpp step/comparison.cpp step/description.cpp step/plan.cpp step/runner.cpp
          step/steps.cpp step/teams.cpp
          train/ledger.cpp train/on_servers.cpp train/server.cpp train/synchronous.cpp
          train/training.cpp train/worker.cpp
          probe/bisection.cpp probe/curves.cpp probe/interference.cpp probe/pairs.cpp
          probe/probe.cpp probe/site.cpp probe/wire.cpp
          io/input_data.cpp io/io.cpp io/reading.cpp io/storage_site.cpp io/trainer.cpp io/upkeep.cpp
          dispatch/accounts.cpp dispatch/controller.cpp dispatch/dispatch.cpp dispatch/gangs.cpp
          dispatch/hiding.cpp dispatch/passes.cpp dispatch/shard_runner.cpp tracing.cpp
  PUBLIC gradex_acceptance gradex_decision gradex_emulate gradex_model gradex_placement gradex_results gradex_runtime
         gradex_dispatch gradex_storage gradex_survey gradex_workload Threads::Threads)
