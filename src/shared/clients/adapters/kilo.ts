import type { Adapter } from "../adapter.js"
import { opencodeFamily } from "./opencode-family.js"

export const kilo: Adapter = {
  ...opencodeFamily({ name: "kilo", title: "Kilo", sessionVariables: /^KILO(_PID|_RUN_ID|_PROCESS_ROLE)?$/ }),
  // A window would use a daemon that is running. The plugin runs there, and can't tell one window from another.
  launchVariables: { KILO_NO_DAEMON: "1" },
}
