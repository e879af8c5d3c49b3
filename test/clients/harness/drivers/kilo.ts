import type { Driver } from "./driver.js"
import { driverFor } from "./opencode.js"

export const kilo: Driver = { ...driverFor("kilo"), denialQuestion: /Tell Kilo what to do differently/ }
