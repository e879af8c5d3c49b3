import type { Adapter } from "../adapter.js"

export const kilo: Adapter = {
  name: "kilo",
  title: "Kilo",
  sessionVariables: /^KILO_SESSION/,
  shellSession: () => undefined,
  parseHook: () => null,
}
