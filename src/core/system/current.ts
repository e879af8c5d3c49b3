import { linux } from "./linux.js"
import { macosOn } from "./macos.js"
import { loadKernel } from "./macos-kernel.js"
import { isMacos, isWindows } from "./platform.js"
import type { System } from "./system.js"
import { windows } from "./windows.js"

export const system: System = isWindows() ? windows : isMacos() ? macosOn(loadKernel) : linux
