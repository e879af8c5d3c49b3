import type { ClientSetup } from "../setup/client-setup.js"

export const kiloSetup: ClientSetup = {
  lowestVersion: "0.0.0",
  settingsEdits: () => [],
}
