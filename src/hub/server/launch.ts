import { SECOND } from "../../core/duration.js"
import { runBundle } from "../../core/run-bundle.js"

// The program that a command starts when no hub runs. It runs the bundle of main.ts from cached compiled code.

const saveCodeCache = runBundle("hub-on-demand.cjs", "hub")
// Saving the compiled code waits until the command has most likely had its answer.
setTimeout(saveCodeCache, 2 * SECOND).unref()
