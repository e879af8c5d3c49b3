import { opencodeFamily } from "./opencode-family.js"

export const opencode = opencodeFamily({ name: "opencode", title: "OpenCode", sessionVariables: /^OPENCODE(_PID)?$/ })
