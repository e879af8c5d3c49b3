import { copyFileSync, cpSync, existsSync, renameSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { writeText } from "./files.js"
import type { Sandbox } from "./sandbox.js"
import { waitFor } from "./wait.js"

const PACKAGE = join(import.meta.dirname, "..", "..", "..")

/** A sandbox's own copy of the built package, so that a test can come between a client and earshot. */
export class InstalledEarshot {
  private readonly dist: string
  private readonly settings = {}

  /** `build` is the folder of a built clone. */
  constructor(sandbox: Sandbox, build = PACKAGE) {
    const folder = join(sandbox.root, "package")
    this.dist = join(folder, "dist")
    cpSync(join(build, "dist"), this.dist, { recursive: true, filter: (path) => !path.endsWith("types") })
    copyFileSync(join(build, "package.json"), join(folder, "package.json"))
    symlinkSync(join(build, "node_modules"), join(folder, "node_modules"))
    // test/install sets this to the command of a real install.
    const given = JSON.parse(process.env.EARSHOT_UNDER_TEST ?? "null")
    sandbox.addCommand("earshot", given ?? [process.execPath, join(this.dist, "earshot.cjs")])
  }

  /** Simulates a version of the client that doesn't set this variable. */
  hideFromServer(variable: string): void {
    this.standIn({ hideFromServer: variable })
  }

  /** Does the work while the client waits for its next hook with such input, before or after that hook calls the hub. */
  holdHook(when: "before" | "after", input: RegExp): (work: () => Promise<unknown>) => Promise<void> {
    this.standIn({ hold: { when, input: input.source } })
    return async (work) => {
      await waitFor(`a hook with ${input}`, () => existsSync(join(this.dist, "reached")))
      await work()
      writeText(join(this.dist, "released"), "")
    }
  }

  private standIn(settings: object): void {
    writeText(join(this.dist, "stand-in.json"), JSON.stringify(Object.assign(this.settings, settings)))
    if (existsSync(join(this.dist, "original.cjs"))) return
    copyFileSync(join(this.dist, "earshot.cjs"), join(this.dist, "original.cjs"))
    // In one step, since a hook may be starting.
    copyFileSync(join(import.meta.dirname, "stand-in.cjs"), join(this.dist, "next.cjs"))
    renameSync(join(this.dist, "next.cjs"), join(this.dist, "earshot.cjs"))
  }
}
