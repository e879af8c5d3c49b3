import type { Driver } from "./driver.js"

export const copilot = { command: "copilot", traits: {} } as Driver
