import type { DialogAdapter } from "../dialog-adapter.js"
import { formatStandardDecision, standardPermissionRequest } from "./common/dialog-requests.js"

export const codexDialogs: DialogAdapter = {
  requestIn: standardPermissionRequest,
  formatAnswer: (_, answer) => formatStandardDecision(answer),
  // Codex opens its dialog only when the hooks have ended with no decision.
  watch: () => () => "hidden",
  whyOnlyInWindow: "Codex can be answered here only while it runs in a tmux pane that nobody is looking at.",
}
