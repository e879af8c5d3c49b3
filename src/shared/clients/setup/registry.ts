import type { ClientName } from "../../../contract/client-names.js"
import { claudeSetup } from "../adapters/claude-setup.js"
import { codexSetup } from "../adapters/codex-setup.js"
import { copilotSetup } from "../adapters/copilot-setup.js"
import { geminiSetup } from "../adapters/gemini-setup.js"
import { kiloSetup } from "../adapters/kilo-setup.js"
import { opencodeSetup } from "../adapters/opencode-setup.js"
import { piSetup } from "../adapters/pi-setup.js"
import { qwenSetup } from "../adapters/qwen-setup.js"
import type { ClientSetup } from "./client-setup.js"

export const SETUPS: Record<ClientName, ClientSetup> = {
  claude: claudeSetup,
  codex: codexSetup,
  gemini: geminiSetup,
  opencode: opencodeSetup,
  copilot: copilotSetup,
  pi: piSetup,
  qwen: qwenSetup,
  kilo: kiloSetup,
}
