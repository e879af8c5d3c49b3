import { isWindows } from "./platform.js"
import type { Trees } from "./trees.js"
import { unixTrees } from "./unix-trees.js"
import { windowsTrees } from "./windows-trees.js"

// Apart from current.ts, since only the hub starts such programs, and the hook must stay small.

export const trees: Trees = isWindows() ? windowsTrees : unixTrees
