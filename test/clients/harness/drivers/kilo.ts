import type { Driver } from "./driver.js"

export const kilo = { command: "kilo", traits: {} } as Driver
