import type { ClientSetup } from "../setup/client-setup.js"

export const qwenSetup: ClientSetup = {
  lowestVersion: "0.0.0",
  settingsEdits: () => [],
}
