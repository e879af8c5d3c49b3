import { type ChildProcess, execFile, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, statfsSync } from "node:fs"
import { promisify } from "node:util"

const IS_ROOT = process.getuid?.() === 0
const UNSHARE_FLAGS = IS_ROOT ? "-m" : "-rm"
const FULL_SIZE = "4g"
const SLACK = 4 * 2 ** 20

export function canMount(): boolean {
  return spawnSync("unshare", [UNSHARE_FLAGS, "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0
}

/** A tmpfs that can be filled up. It has its own mount namespace, so only programs started with `enter` see it. */
export class SmallDisk {
  private holder: ChildProcess

  constructor(readonly path: string) {}

  async mount(): Promise<void> {
    mkdirSync(this.path)
    const script = `mount -t tmpfs -o size=${FULL_SIZE} none "$0" && echo mounted && exec cat`
    this.holder = spawn("unshare", [UNSHARE_FLAGS, "sh", "-c", script, this.path])
    const [output] = await Promise.race([once(this.holder.stdout, "data"), once(this.holder.stderr, "data")])
    if (!String(output).includes("mounted")) throw new Error(`The disk for SQLite could not be mounted: ${output}`)
  }

  /** The prefix for a command line that runs a program inside the namespace. */
  enter(cwd: string): string[] {
    const asUser = IS_ROOT ? [] : ["--user", "--preserve-credentials"]
    return ["nsenter", `--target=${this.holder.pid}`, "--mount", ...asUser, `--wd=${cwd}`]
  }

  /** The disk's path for programs outside the namespace. */
  get hostPath(): string {
    return `/proc/${this.holder.pid}/root${this.path}`
  }

  /** Shrinks the disk first, so that little has to be written. */
  async fill(): Promise<void> {
    const { blocks, bfree, bsize } = statfsSync(this.hostPath)
    await this.runInside(`${resize((blocks - bfree) * bsize + SLACK)} && ! cat /dev/zero > "$0/filler"`)
  }

  async free(): Promise<void> {
    await this.runInside(`rm -f "$0/filler" && ${resize(FULL_SIZE)}`)
  }

  destroy(): void {
    this.holder?.kill("SIGKILL")
  }

  private runInside(script: string) {
    const [program, ...args] = this.enter("/")
    return promisify(execFile)(program, [...args, "sh", "-c", script, this.path])
  }
}

function resize(size: number | string): string {
  return `mount --options-mode ignore -o remount,size=${size} "$0"`
}
