import type { ClientSetup } from "../setup/client-setup.js"
import { pluginEdits } from "./opencode-setup.js"

export const kiloSetup: ClientSetup = {
  lowestVersion: "7.7.7",
  settingsEdits: pluginEdits,
  // Its only argument for that, --auto, allows every command.
  asksBeforeCommands: true,
}
