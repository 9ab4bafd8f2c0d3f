file(GLOB kinds CONFIGURE_DEPENDS kinds/*.cpp)
gradex_module(fabric
  SOURCES bisection.cpp catalogue.cpp diameter.cpp distances.cpp fabric.cpp failures.cpp
          grid_distances.cpp hostlist.cpp jobs.cpp mapping.cpp parts.cpp routing.cpp spec.cpp wiring.cpp
          files/ib_links.cpp files/ib_wiring.cpp files/iblinkinfo.cpp files/ibnetdiscover.cpp
          files/slurm_conf.cpp files/slurm_entries.cpp files/slurm_topology.cpp files/slurm_yaml.cpp
          svg/canvas.cpp svg/grid_picture.cpp svg/switch_picture.cpp ${kinds}
  PUBLIC gradex_core
  PRIVATE PkgConfig::yaml_cpp)
