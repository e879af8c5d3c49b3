import type { Adapter } from "../adapter.js"

export const pi: Adapter = {
  name: "pi",
  title: "Pi",
  sessionVariables: /^PI_SESSION/,
  shellSession: () => undefined,
  parseHook: () => null,
}
