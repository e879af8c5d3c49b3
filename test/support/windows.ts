import { execFileSync, type SpawnOptions, spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import type { ClientName } from "../../src/contract/client-names.js"
import type { CallerLocation } from "../../src/contract/session.js"
import { uniqueKey } from "../../src/core/ids.js"
import { processInfo } from "../../src/core/processes.js"
import { createCaller } from "../../src/hub/team/gateway.js"
import type { startTeam } from "./team.js"
import { temporaryFolder } from "./temporary-folder.js"

type Team = Awaited<ReturnType<typeof startTeam>>

export interface WindowOptions {
  client?: ClientName
  /** Its EARSHOT_AS. */
  name?: string
  conversation?: string
  cwd?: string
  isHeadless?: boolean
  env?: Record<string, string>
  argv?: string[]
}

/** A process that does nothing until it is killed, or the test ends. */
export async function idleProcess(argv: string[] = [], options: SpawnOptions = {}) {
  const child = spawn("/bin/sh", ["-c", "echo; read line", ...argv], { ...options, stdio: ["pipe", "pipe", "ignore"] })
  const ended = once(child, "exit")
  const kill = async () => {
    child.kill("SIGKILL")
    await ended
  }
  onTestFinished(kill)
  // At the spawn event, the system may not show its arguments and variables yet.
  await once(child.stdout, "data")
  const { pid, birth } = processInfo(child.pid)
  return { pid, birth, kill }
}

/** A client's window that has told the hub nothing yet: a real process, whose hooks the test plays. */
export async function newWindow(team: Team, options: WindowOptions = {}) {
  const { client = "claude", name, cwd = team.root, isHeadless = false, argv = [] } = options
  const env = { HOME: temporaryFolder(), ...options.env }
  const { pid, birth, kill } = await idleProcess(argv, { cwd, env })
  const session = { client, pid }

  const window = {
    pid,
    home: env.HOME,
    conversation: options.conversation ?? uniqueKey(),
    kill,
    /** Leaves the mail unconfirmed, as a hook that died would. */
    signal: (event: string, rest = {}) =>
      team.human.call("hook", {
        root: team.root,
        reader: uniqueKey(),
        signal: {
          event,
          client,
          cwd,
          nativeId: window.conversation,
          inheritedName: name,
          windows: [{ process: { pid, birth }, name, isHeadless, env }],
          ...rest,
        },
      }),
    async hook(event: string, rest = {}) {
      const result = await window.signal(event, rest)
      if (result.ids.length > 0) await team.as(result.member).call("ack", { ids: result.ids })
      return result
    },
    /** What its model is told at this event. */
    told: async (event: string, rest = {}) => (await window.hook(event, rest)).text,
    name: async () => (await window.hook("attach")).member,
    listen: async ({ isFallback = false, wait = true } = {}) =>
      (await team.human.call("listen", { session, isFallback, ...(wait && { wait }) })).pointer,
    /** A command that its agent runs. */
    inside: (as?: string, location: CallerLocation = {}) => callerFrom(team, { session, ...location }, as),
  }
  return window
}

/** A window whose conversation has started. */
export async function openWindow(team: Team, options: WindowOptions = {}) {
  const window = await newWindow(team, options)
  return Object.assign(window, { greeting: await window.told("start") })
}

export function callerFrom(team: Team, location: CallerLocation, as?: string) {
  return createCaller(team.hub.dispatcher, {
    token: null,
    as,
    via: "script",
    hubUrl: "http://hub.test",
    callerLocation: location,
  })
}

/** Makes the team's folder a repository if it is none, and adds a worktree on a new branch. */
export function addWorktree(team: Team, folder: string, branch = "topic"): string {
  const home = temporaryFolder()
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args], {
      cwd: team.root,
      env: { PATH: process.env.PATH, HOME: home },
      stdio: "pipe",
    })
  git("init", "--initial-branch=main")
  git("commit", "--allow-empty", "--message=Start")
  git("worktree", "add", "-b", branch, join(home, folder))
  return join(home, folder)
}

/** Moves the clock, once the waker has dealt with what came before. */
export async function advanceClock(team: Team, time: string): Promise<void> {
  await team.hub.runtime.waker.settled()
  await team.clock.advance(time)
  await team.hub.runtime.waker.settled()
}

export async function eventsOf(team: Team, type: string) {
  return (await team.human.call("audit", { limit: 1000 })).events.filter((event) => event.type === type)
}

/** The lines of mail in what a model was told. */
export function quotedIn(text: string): string[] {
  return [...text.matchAll(/^\| (.*)$/gm)].map(([, line]) => line)
}
