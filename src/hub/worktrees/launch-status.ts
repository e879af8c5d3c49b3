import type { Worktree } from "../../contract/worktree.js"
import { isStillRunning } from "../../core/processes.js"
import { oneLine } from "../../core/text.js"
import { questionOn } from "../../shared/clients/adapters/first-run-questions.js"
import { capturePane } from "../launches/tmux.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessages } from "../mail/messages.js"
import { environmentFor } from "../system/exec.js"
import type { Call, PrepareContext } from "../team/context.js"
import type { WorktreeRecord } from "./records.js"

interface LaunchStatus extends Pick<Worktree, "program" | "prompt"> {
  /** The prompt is not delivered yet, but nothing is known to be in its way. */
  isStarting: boolean
}

/** Whether a worktree's program is running, and whether it has taken its prompt. */
export async function launchStatus(context: PrepareContext, record: WorktreeRecord): Promise<LaunchStatus> {
  const { program } = record
  const running = program !== null && isStillRunning(program.pane.process)
  // The delivery is read second, so that a program that takes its prompt and exits is never said to have missed it.
  const delivery = await context.read((call) => promptDelivery(call, record))
  const needsScreen = program && (!running || delivery?.delivered === false)
  const pane = needsScreen ? await capturePane(program.pane, environmentFor(record)).catch(() => null) : null

  const obstacle =
    delivery && !delivery.delivered
      ? (delivery.obstacle ?? explainDelay(record, running, pane?.screen ?? "", delivery.maySeeScreen))
      : null
  const waitingOn = obstacle ?? `${program?.client ?? "the command"} has not taken it yet`
  return {
    program: program && {
      client: program.client,
      command: program.command,
      session: program.pane.session,
      running,
      exitStatus: pane?.exitStatus ?? null,
    },
    prompt: delivery && {
      id: delivery.id,
      delivered: delivery.delivered,
      waitingOn: delivery.delivered ? null : waitingOn,
    },
    isStarting: delivery?.delivered === false && obstacle === null,
  }
}

async function promptDelivery({ tx, roster, isLocal, speaker }: Call, { prompt, member }: WorktreeRecord) {
  // The prompt's message may have been pruned.
  const [message] = await loadMessages(tx, prompt === null ? [] : [prompt])
  if (!message) return null
  const { id, seq, withdrawn } = message
  const state = (await deliveriesOf(tx, seq)).find(({ recipient }) => recipient === member)?.state
  const delivered = ["delivered", "read", "answered"].includes(state ?? "")
  const { name, retired } = roster.get(member)
  const obstacle = withdrawn ? "it was withdrawn" : retired ? `${name} has retired` : null
  return { id, delivered, obstacle, maySeeScreen: isLocal || speaker.human }
}

function explainDelay(
  { program, isUnfinished }: WorktreeRecord,
  running: boolean,
  screen: string,
  maySeeScreen: boolean,
): string | null {
  if (isUnfinished) return "the set-up has not finished"
  if (!program) return "no program was started, so it waits in the inbox"
  const who = program.client ?? "the command"
  if (!running) {
    const lastLine = maySeeScreen ? oneLine(screen.trim().split("\n").at(-1) ?? "", 200) : ""
    return `${who} ended without taking it${lastLine && `, and its last line was ${JSON.stringify(lastLine)}`}`
  }
  const question = program.client && questionOn(screen)
  return question ? `${who} ${question}, in the tmux session ${program.pane.session}` : null
}
