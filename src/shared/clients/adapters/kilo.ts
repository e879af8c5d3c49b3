import type { Adapter } from "../adapter.js"
import { opencodeFamily } from "./opencode-family.js"

export const kilo: Adapter = {
  ...opencodeFamily({ name: "kilo", title: "Kilo", sessionVariables: /^KILO(_PID|_RUN_ID|_PROCESS_ROLE)?$/ }),
}
