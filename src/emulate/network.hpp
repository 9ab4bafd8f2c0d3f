#pragma once

#include <functional>
#include <string>

#include "emulate/system.hpp"
#include "fabric/fabric.hpp"

namespace gradex {

/// A fabric wired from network namespaces and veth pairs, inside the sandbox: a namespace for each
/// node, one address for each endpoint, and the fabric's single-path routes. Unshaped links join
/// each endpoint to the sandbox's own namespace, for the launcher alone.
class Network {
 public:
  static constexpr std::string_view fabric_device = "fabric";
  static constexpr std::string_view control_subnet = "10.78.0.0/16";

  /// Throws if the fabric is too large or a program is missing. Needs no sandbox.
  static void require_possible(const Fabric& fabric);

  /// `folder` is the sandbox's. The fabric must outlive the network.
  Network(const Fabric& fabric, std::string folder);

  /// Limits every link to its cable's rate in the fabric, as that is now.
  void shape() const;

  /// Runs `action` with this thread in a node's network.
  void inside(int node, const std::function<void()>& action) const;

  /// The address of the sending end of a directed link.
  static std::string link_address(int link);
  static std::string host_name(int endpoint);

  /// A program that runs its further arguments on the host named by its first, as ssh would.
  std::string remote_shell() const { return folder_ + "/remote-shell"; }

 private:
  std::string handle_of(int node, std::string_view kind) const;
  void make_namespace(int node) const;
  void plug_cables() const;
  void route() const;
  void name_hosts() const;
  /// Feeds commands to `ip` or `tc`.
  void batch(const std::string& tool, const std::string& commands) const;

  const Fabric& fabric_;
  std::string folder_;
  Descriptor own_network_;
  Descriptor own_names_;
};

}  // namespace gradex
