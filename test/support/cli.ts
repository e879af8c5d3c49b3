import { execFileSync } from "node:child_process"
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, onTestFinished } from "vitest"
import {
  killAndWait,
  type LaunchOptions,
  launch,
  liveProcesses,
  type RunningProcess,
  signalIfAlive,
} from "./processes.js"
import { temporaryFolder } from "./temporary-folder.js"

export const CHECKOUT = join(import.meta.dirname, "..", "..")
export const BUILT_COMMAND = [process.execPath, join(CHECKOUT, "dist", "earshot.cjs")]

export const MEMBERS = `members:
  ralph: { role: lead }
  tess: { role: tester, groups: [qa] }
  ira: { role: operations }
`

export type Folder = ReturnType<typeof folderAt>

interface Setup extends LaunchOptions {
  /** How earshot is started. */
  command: string[]
}

/**
 * An empty folder outside git, with a HOME, a TMPDIR and an environment of its own. Whatever is started from it, hubs
 * included, ends with the test.
 */
export function newFolder(): Folder {
  const base = temporaryFolder()
  const [HOME, TMPDIR] = [join(base, "home"), join(base, "tmp")]
  for (const folder of [HOME, TMPDIR]) mkdirSync(folder)
  const PATH = [dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":")
  const env = { HOME, TMPDIR, PATH, TZ: "UTC", GIT_CONFIG_NOSYSTEM: "1" }
  const started: RunningProcess[] = []
  onTestFinished(async () => {
    // The clients are killed first, since they would start a hub again.
    await Promise.allSettled(started.map((running) => running.kill()))
    for (const pid of hubsUnder(base)) signalIfAlive(pid, "SIGKILL")
    await expect.poll(() => hubsUnder(base)).toEqual([])
  })
  return folderAt({ cwd: join(base, "project"), env, command: BUILT_COMMAND }, base, started)
}

/** Like `newFolder`, but a git repository with one commit. With `null` it has no earshot.yaml. */
export function newRepository(settings: string | null = MEMBERS): Folder {
  const folder = newFolder()
  folder.initGit()
  if (settings !== null) folder.write("earshot.yaml", settings)
  return folder
}

function hubsUnder(base: string): number[] {
  return liveProcesses()
    .filter(({ command }) => command.includes(`/dist/hub.cjs ${base}/`))
    .map(({ pid }) => pid)
}

function folderAt(place: Setup, base: string, started: RunningProcess[]) {
  const { cwd, env, command } = place
  mkdirSync(cwd, { recursive: true })
  const changed = (changes: Partial<Setup>) => folderAt({ ...place, ...changes }, base, started)

  const startProgram = (...argv: string[]) => {
    const running = launch(argv, place)
    started.push(running)
    return running
  }
  const run = (...args: string[]) => startProgram(...command, ...args).ended
  const json = async (...args: string[]) => {
    const outcome = await run(...args, "--json")
    expect(outcome.status, `earshot ${args.join(" ")}\n${outcome.stdout}${outcome.stderr}`).toBe(0)
    return outcome.json
  }
  const git = (...args: string[]) => {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim()
  }

  return {
    path: cwd,
    env,
    command,
    /** Runs earshot to its end. */
    run,
    /** Runs earshot with `--json`, requires that it succeeds, and gives the document. */
    json,
    /** Starts earshot, and doesn't wait for it. */
    start: (...args: string[]) => startProgram(...command, ...args),
    startProgram,
    /** Runs a script in a real shell, which has `earshot` as a command. */
    shell: (script: string) =>
      startProgram("sh", "-c", `earshot() { ${command.map((word) => `'${word}'`).join(" ")} "$@"; }\n${script}`).ended,

    /** Another folder on the same machine, made if need be. */
    at: (path: string) => changed({ cwd: join(cwd, path) }),
    as: (name: string) => changed({ env: { ...env, EARSHOT_AS: name } }),
    withEnv: (more: LaunchOptions["env"]) => changed({ env: { ...env, ...more } }),
    withInput: (input: LaunchOptions["input"]) => changed({ input }),
    withCommand: (...argv: string[]) => changed({ command: argv }),

    git,
    initGit() {
      git("init", "--quiet", "--initial-branch=main")
      git("commit", "--quiet", "--allow-empty", "--message", "Start")
    },
    write(name: string, content: string | Uint8Array) {
      const path = join(cwd, name)
      mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, content)
      return path
    },

    /** The process ids of the hubs that started by themselves on this machine. */
    hubs: () => hubsUnder(base),
    /** `kill -9` for this team's hub. Resolves with its process id once it is gone. */
    async killHub() {
      const { pid } = await json("info")
      await killAndWait(pid)
      return pid
    },
    /** Resolves when the member has this state, as `idle` once it is blocked in a wait. */
    async untilState(name: string, state: string) {
      const stateNow = async () => (await json("status", "--as", "human")).members.find((one) => one.name === name)
      await expect.poll(stateNow).toMatchObject({ state })
    },
  }
}
