import type { Driver } from "./driver.js"

export const qwen = { command: "qwen", traits: {} } as Driver
