import type { Worktree } from "../../../contract/worktree.js"
import { isStillRunning } from "../../../core/processes.js"
import { oneLine } from "../../../core/text.js"
import { deliveriesOf } from "../../mail/deliveries.js"
import { loadMessages } from "../../mail/messages.js"
import type { Call, PrepareContext } from "../../team/context.js"
import { environmentFor } from "./exec.js"
import type { Made } from "./records.js"
import { lookAtPane } from "./tmux.js"

// The screen only ever explains a delay. That a prompt has arrived is taken from the agent's own hook or call alone.
const DIALOGS: [RegExp, string][] = [
  [/Hooks need review/, "asks you to review and trust earshot's hooks"],
  [
    /Trust this (folder|repository)\?|Yes, I trust this|Do you trust the (files|contents)/,
    "asks whether you trust the folder",
  ],
  [/Select login method|Sign in with ChatGPT|How would you like to authenticate/, "asks you to sign in"],
  [/Choose the text style|Do you want to use this API key\?/, "asks its first-run questions"],
]

export interface Progress extends Pick<Worktree, "program" | "prompt"> {
  /** The prompt may yet be delivered with nobody's help. */
  isUnderWay: boolean
}

/** How far a worktree's program has got with its prompt. */
export async function progressOf(services: PrepareContext, made: Made): Promise<Progress> {
  const { program } = made
  const running = program !== null && isStillRunning(program.pane.process)
  // After that, so that a program that takes its prompt and ends is never said to have ended without it.
  const mail = await services.read((call) => promptOf(call, made))
  const isWorthALook = program && (!running || mail?.delivered === false)
  const pane = isWorthALook ? await lookAtPane(program.pane, environmentFor(made)).catch(() => null) : null

  const obstacle =
    mail && !mail.delivered ? (mail.obstacle ?? obstacleIn(made, running, pane?.screen ?? "", mail.maySeeScreen)) : null
  const waitingOn = obstacle ?? `${program?.client ?? "the command"} has not taken it yet`
  return {
    program: program && {
      client: program.client,
      command: program.command,
      session: program.pane.session,
      running,
      exitStatus: pane?.exitStatus ?? null,
    },
    prompt: mail && { id: mail.id, delivered: mail.delivered, waitingOn: mail.delivered ? null : waitingOn },
    isUnderWay: mail?.delivered === false && obstacle === null,
  }
}

async function promptOf({ tx, roster, isLocal, speaker }: Call, { prompt, member }: Made) {
  // It may have been pruned.
  const [message] = await loadMessages(tx, prompt === null ? [] : [prompt])
  if (!message) return null
  const { id, seq, withdrawn } = message
  const delivery = (await deliveriesOf(tx, seq)).find(({ recipient }) => recipient === member)
  const delivered = ["delivered", "read", "answered"].includes(delivery?.state ?? "")
  const { name, retired } = roster.get(member)
  const obstacle = withdrawn ? "it was withdrawn" : retired ? `${name} has retired` : null
  return { id, delivered, obstacle, maySeeScreen: isLocal || speaker.human }
}

function obstacleIn({ program }: Made, running: boolean, screen: string, maySeeScreen: boolean): string | null {
  if (!program) return "no program was started, so it waits in the inbox"
  const who = program.client ?? "the command"
  if (!running) {
    const lastLine = maySeeScreen ? oneLine(screen.trim().split("\n").at(-1) ?? "", 200) : ""
    return `${who} ended without taking it${lastLine && `, and its last line was ${JSON.stringify(lastLine)}`}`
  }
  const [, question] = (program.client && DIALOGS.find(([pattern]) => pattern.test(screen))) ?? []
  return question ? `${who} ${question}, in the tmux session ${program.pane.session}` : null
}
