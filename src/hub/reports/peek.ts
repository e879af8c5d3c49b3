import type { peekOperations } from "../../contract/operations/peek.js"
import type { Peek } from "../../contract/peek.js"
import type { Stall } from "../../contract/stall.js"
import type { Task } from "../../contract/task.js"
import { isoTime } from "../../core/clock.js"
import { EarshotError } from "../../core/errors.js"
import { endOf } from "../../core/text.js"
import { readActivity } from "../../shared/clients/activity/read.js"
import type { Activity, ToolCall } from "../../shared/clients/activity.js"
import { screenOf, tmuxSessionOf } from "../launches/screen.js"
import { contentOf, isVisibleTo, loadMessage, viewerOf } from "../mail/messages.js"
import { query } from "../store/query.js"
import { maySeeAgentsWords } from "../team/access.js"
import type { Call, Handler } from "../team/context.js"
import { hookedCalls } from "../team/hooked-calls.js"
import { isHosted } from "../team/hosting.js"
import { viewMember } from "../team/member-view.js"
import { isAlive, isOnThisMachine, type Session } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"
import { viewTask } from "../work/task-view.js"
import { unfinishedTasks } from "../work/tasks.js"
import { openDialogs } from "./dialog-items.js"

// A peek only reads: the hub's rows, the end of the client's transcript, and the screen. Nothing of it is stored.

const MAX_TEXT = 8000

export const peekHandler: Handler<typeof peekOperations.peek, Peek> = {
  async prepare(context, { name }) {
    await context.read(async (call) => requireMayPeek(call))
    await context.pollClients()
    const { member, session, told, isInTurn, ...shown } = await context.read((call) => readRows(call, name))
    const isLocal = session && isOnThisMachine(session)
    const recorded = isLocal ? await readActivity(session, { after: member.turns.erasedAt }) : null
    const screen = (await screenOf(member))?.trimEnd() || null

    // A finished turn's hook may have said more than the transcript's last message.
    const isFinished = member.turns.latest?.ending?.outcome === "finished"
    const lastText = (isFinished ? told.lastText : null) ?? recorded?.lastText ?? told.lastText
    const calls = recorded?.calls.length ? recorded.calls : told.calls
    const recent = recorded || calls.length > 0 ? calls.map((call) => viewCall(call, isInTurn)) : null
    return { ...shown, lastText: lastText && endOf(lastText, MAX_TEXT), recent, screen }
  },
  run: async (_call, _input, peek) => peek,
}

function requireMayPeek(call: Call): void {
  if (maySeeAgentsWords(call)) return
  const message = "only a human or a lead may peek, since what an agent prints and runs may hold secrets."
  throw new EarshotError("forbidden", message, "Ask one of them.")
}

async function readRows(call: Call, written: string) {
  const { tx, roster, sessions } = call
  const member = roster.require(written)
  const { name, state, stall } = await viewMember(call, member, { withQuote: true })
  const tasks: Task[] = []
  for (const task of await unfinishedTasks(tx)) if (task.owner === member.id) tasks.push(await viewTask(call, task, 1))
  const session =
    sessions.of(member.id) ?? (isHosted(member) ? undefined : (await sessions.everOf(tx, member.id)).at(-1))
  const told = session ? toldByHooks(call, session) : { lastText: await lastAnswerOf(call, member), calls: [] }
  const isInTurn = session !== undefined && session.state !== "idle" && isAlive(session, tx.now)
  return { name, state, stall: stall && (await withWayIn(call, stall, member)), tasks, member, session, told, isInTurn }
}

/** Whoever has peeked needs the way to the agent's window, and not the advice to peek. */
async function withWayIn(call: Call, stall: Stall, member: Teammate): Promise<Stall> {
  if (stall.command !== `earshot peek ${member.name}`) return stall
  const dialogs = stall.cause === "dialog" ? await openDialogs(call, { withQuotes: false }) : []
  const session = tmuxSessionOf(member)
  const toAnswer = dialogs.find(({ from, command }) => from === member.name && command !== stall.command)?.command
  return { ...stall, command: toAnswer ?? (session ? `tmux attach -t ${session}` : stall.command) }
}

function toldByHooks(call: Call, session: Session): Activity {
  const { turn, lastText, runningTool } = session
  const calls = hookedCalls(call, session)
  if (runningTool) calls.push({ tool: runningTool.name, text: runningTool.text, at: null, state: "running" })
  return { lastText: turn.lastText ?? lastText ?? null, calls }
}

const selectLastSent = query((builder, p: { sender: number; viewer: number }) =>
  builder
    .selectFrom("messages")
    .select("seq")
    .where("sender", "=", p.sender)
    .where((eb) => isVisibleTo(builder, eb, p.viewer))
    .orderBy("seq", "desc")
    .limit(1),
)

/** What a hosted agent prints is sent as its answer, so it is mail, and a lead sees only its own share of that. */
async function lastAnswerOf({ tx, speaker }: Call, member: Teammate): Promise<string | null> {
  const last = isHosted(member)
    ? await tx.first(selectLastSent, { sender: member.id, viewer: viewerOf(speaker) })
    : undefined
  const content = last && contentOf(await loadMessage(tx, last.seq))
  return (content && !content.erased && content.text) || null
}

function viewCall({ tool, text, at, state }: ToolCall, isInTurn: boolean): NonNullable<Peek["recent"]>[number] {
  return { tool, text, at: isoTime(at), state: state === "running" && !isInTurn ? "unfinished" : state }
}
