import type { Adapter } from "../adapter.js"

export const qwen: Adapter = {
  name: "qwen",
  title: "Qwen Code",
  sessionVariables: /^QWEN_SESSION/,
  shellSession: () => undefined,
  parseHook: () => null,
}
