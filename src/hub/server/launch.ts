import { SECOND } from "../../core/duration.js"
import { runBundle } from "../../core/run-bundle.js"

// What a command starts when no hub runs. It runs main.ts.

const keepCode = runBundle("hub-on-demand.cjs", "hub")
// By then it has most likely answered that command.
setTimeout(keepCode, 2 * SECOND).unref()
