import type { Adapter } from "../adapter.js"

export const copilot: Adapter = {
  name: "copilot",
  title: "Copilot CLI",
  sessionVariables: /^COPILOT_SESSION/,
  shellSession: () => undefined,
  parseHook: () => null,
}
