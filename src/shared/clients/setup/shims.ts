import { existsSync, mkdirSync, realpathSync } from "node:fs"
import { join } from "node:path"
import { writeAtomically } from "../../../core/atomic-write.js"
import { sha256 } from "../../../core/digest.js"
import type { Environment } from "../../../core/environment.js"
import { orNull } from "../../../core/errors.js"
import { packagePath } from "../../../core/package.js"
import { shellCommand } from "../../../core/shell.js"
import { isWindows } from "../../../core/system/platform.js"
import { findOnPath, userStateFolder } from "../../../core/user-paths.js"
import { readIfExists } from "./disk.js"

// Clients' settings need full paths, since a client's PATH is often not the terminal's. But Homebrew, nvm and fnm put
// Node's version in its path, and nvm and fnm put it in earshot's too. So the settings name a shim, which keeps its path
// through an upgrade, and which turns to the PATH once what it remembers is gone. No hook changes, or needs new trust.

/** Windows has no sh, and its installers keep Node at one path. */
const CAN_RUN = !isWindows() && existsSync("/bin/sh")

/** The two scripts through which clients start this install of earshot. */
export class Shims {
  private readonly folder: string

  constructor(private readonly env: Environment) {
    const withoutVersions = packagePath().replace(/\d+(\.\d+)+/g, "")
    this.folder = join(userStateFolder(env), "shims", sha256(withoutVersions).slice(0, 8))
  }

  /** The words that start earshot. */
  get command(): string[] {
    return CAN_RUN ? [join(this.folder, "earshot")] : [process.execPath, packagePath("dist", "earshot.cjs")]
  }

  /** The words that go before `command` in the after-tool hook, which looks for markers with this prefix. */
  afterTool(markerPrefix: string): string[] {
    return CAN_RUN ? [join(this.folder, "after-tool"), markerPrefix] : []
  }

  /** The path of a shim that the settings name, but that isn't there. */
  findMissing(): string | undefined {
    return this.scripts().find(([path]) => !existsSync(path))?.[0]
  }

  /** The install that the shims start, if that is not this one. With nvm, each version of Node has its own. */
  findOtherInstall(): string | undefined {
    const [, recorded] = /^# For (".*")$/m.exec(readIfExists(join(this.folder, "earshot")) ?? "") ?? []
    const install: string | undefined = recorded && JSON.parse(recorded)
    return install && install !== packagePath() && existsSync(install) ? install : undefined
  }

  write(): void {
    for (const [path, text] of this.scripts()) {
      if (readIfExists(path) === text) continue
      mkdirSync(this.folder, { recursive: true, mode: 0o700 })
      writeAtomically(path, text, { mode: 0o700 })
    }
  }

  private scripts(): [path: string, text: string][] {
    if (!CAN_RUN) return []
    const script = (name: string, lines: string[]): [string, string] => [
      join(this.folder, name),
      ["#!/bin/sh", "# Written by earshot connect, for the hooks of coding clients.", ...lines, ""].join("\n"),
    ]
    const [main, afterTool] = ["earshot.cjs", "after-tool.sh"].map((file) => shellCommand([packagePath("dist", file)]))
    return [
      script("earshot", [
        `# For ${JSON.stringify(packagePath())}`,
        `if [ -f ${main} ]; then`,
        `  for node in ${shellCommand(this.pathsOfNode())}; do [ -x "$node" ] && exec "$node" ${main} "$@"; done`,
        `  command -v node >/dev/null && exec node ${main} "$@"`,
        "fi",
        'command -v earshot >/dev/null && command -v node >/dev/null && exec earshot "$@"',
        'echo "earshot or Node has moved, and is not on this PATH. Run earshot connect in a terminal." >&2',
        "exit 1",
      ]),
      script("after-tool", [`[ -f ${afterTool} ] && . ${afterTool}`, "shift", 'exec "$@"']),
    ]
  }

  /** The running Node, and a link to it on the PATH, which an upgrade usually points at the next one. */
  private pathsOfNode(): string[] {
    const link = findOnPath("node", this.env)
    const isThisNode = link && orNull(() => realpathSync(link)) === process.execPath
    return [...new Set([process.execPath, ...(isThisNode ? [link] : [])])]
  }
}
