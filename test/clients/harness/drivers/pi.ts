import type { Driver } from "./driver.js"

export const pi = { command: "pi", traits: {} } as Driver
