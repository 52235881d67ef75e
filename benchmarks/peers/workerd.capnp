# One Worker, whose Durable Objects keep their SQLite files in the folder that workerd is started in.

using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "gomoku", worker = .gomoku),
    (name = "disk", disk = (path = ".", writable = true)),
    (name = "nowhere", network = (allow = [])),
  ],
  sockets = [(name = "peer", address = "127.0.0.1:0", http = (), service = "gomoku")],
);

const gomoku :Workerd.Worker = (
  modules = [
    (name = "workerd.js", esModule = embed "workerd.js"),
    (name = "rules.js", esModule = embed "rules.js"),
  ],
  compatibilityDate = "2026-12-01",
  globalOutbound = "nowhere",
  bindings = [(name = "MATCHES", durableObjectNamespace = "Match")],
  durableObjectNamespaces = [(className = "Match", uniqueKey = "matches", enableSql = true)],
  durableObjectStorage = (localDisk = "disk"),
);
