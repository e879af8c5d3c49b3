import type { ClientSetup } from "../setup/client-setup.js"

export const piSetup: ClientSetup = {
  lowestVersion: "0.0.0",
  settingsEdits: () => [],
}
