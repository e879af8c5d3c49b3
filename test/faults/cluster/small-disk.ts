import { type ChildProcess, execFile, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, statfsSync } from "node:fs"
import { promisify } from "node:util"

const IS_ROOT = process.getuid?.() === 0
const OWN_MOUNTS = IS_ROOT ? "-m" : "-rm"
const ROOMY = "4g"
const SLACK = 4 * 2 ** 20

export function canMount(): boolean {
  return spawnSync("unshare", [OWN_MOUNTS, "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0
}

/** A file system that can be filled. It exists only for the programs that are started with `enter`. */
export class SmallDisk {
  private holder: ChildProcess

  constructor(readonly path: string) {}

  async mount(): Promise<void> {
    mkdirSync(this.path)
    const script = `mount -t tmpfs -o size=${ROOMY} none "$0" && echo mounted && exec cat`
    this.holder = spawn("unshare", [OWN_MOUNTS, "sh", "-c", script, this.path])
    const [said] = await Promise.race([once(this.holder.stdout, "data"), once(this.holder.stderr, "data")])
    if (!String(said).includes("mounted")) throw new Error(`The disk for SQLite could not be mounted: ${said}`)
  }

  enter(cwd: string): string[] {
    const asUser = IS_ROOT ? [] : ["--user", "--preserve-credentials"]
    return ["nsenter", `--target=${this.holder.pid}`, "--mount", ...asUser, `--wd=${cwd}`]
  }

  /** Where other programs find its files. */
  get fromOutside(): string {
    return `/proc/${this.holder.pid}/root${this.path}`
  }

  /** It is shrunk first, so that there is little to write. */
  async fill(): Promise<void> {
    const { blocks, bfree, bsize } = statfsSync(this.fromOutside)
    await this.inside(`${resize((blocks - bfree) * bsize + SLACK)} && ! cat /dev/zero > "$0/filler"`)
  }

  async free(): Promise<void> {
    await this.inside(`rm -f "$0/filler" && ${resize(ROOMY)}`)
  }

  destroy(): void {
    this.holder?.kill("SIGKILL")
  }

  private inside(script: string) {
    const [program, ...args] = this.enter("/")
    return promisify(execFile)(program, [...args, "sh", "-c", script, this.path])
  }
}

function resize(size: number | string): string {
  return `mount --options-mode ignore -o remount,size=${size} "$0"`
}
