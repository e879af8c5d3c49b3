// Who isn't root stays who they are, since Codex and OpenClaw keep folders in /tmp that are named after the user's id.
const AS_THIS_USER = ["--map-current-user", "--keep-caps"]
// Only bringing up loopback needs capabilities, and Codex's sandbox refuses to start with any.
const WITHOUT_CAPABILITIES = ["setpriv", "--inh-caps=-all", "--ambient-caps=-all"]
const WITH_LOOPBACK = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"]

/** The command line that runs `argv` in a new network namespace, where only loopback can be reached. */
export function offline(argv) {
  const steps = process.getuid() === 0 ? WITH_LOOPBACK : [...AS_THIS_USER, ...WITH_LOOPBACK, ...WITHOUT_CAPABILITIES]
  return ["unshare", ["--net", ...steps, ...argv]]
}
