import type { Message } from "../../contract/message.js"
import { frameMessage, frameMessages, messagesThatFit } from "../../contract/wording/frame.js"
import { mailHeading } from "../../contract/wording/sender.js"
import { THE_THREE_RULES } from "../../contract/wording/three-rules.js"
import { describeAnswerTarget } from "../../contract/wording/turn.js"
import { counted, listed, oneLine } from "../../core/text.js"
import { currentNeedsAndMood } from "../character/condition.js"
import { voicePrompt } from "../character/voice.js"
import { viewMessage } from "../mail/messages.js"
import type { Context } from "../team/context.js"
import { whyNotRunning } from "../team/not-running.js"
import type { Teammate } from "../team/teammate.js"
import { sentInJob } from "../turns/answers.js"
import { formatTaskId, unfinishedTasks } from "../work/tasks.js"
import type { HostedTurn } from "./driver.js"
import { loadHistory } from "./history.js"

// What a model or a coding agent is told. Every character here is paid for in every turn.

const MAX_TEAMMATES = 30
const MAX_PROFILE_LENGTH = 100
const MAX_EARLIER_LENGTH = 2000

const HOW_TURNS_WORK = [
  "Mail wakes you for one turn. The text with which you end it is your answer, so don't also send that with msg_send.",
  "To reach anybody else, use msg_send: kind request when you need an answer, kind escalation for the human's decision.",
  "After a request, end your turn, and never poll or wait. Your text then goes out as a progress note, and the answer wakes you to give your own.",
]

/** Says who the agent is, who else is on the team, and how a turn works. */
export function introductionFor(turn: HostedTurn): Promise<string> {
  return turn.read(async (context) => {
    const { roster, settings } = context
    const me = roster.get(turn.member)
    const others = roster.active
      .filter(({ id }) => id !== me.id)
      .map((other) => describe(other, other.profile, whyNotRunning(context, other)))
    const state = await currentNeedsAndMood(context, me)
    return [
      `You are ${describe(me)} on an earshot team of agents and people.`,
      me.profile && `Your profile: ${me.profile}`,
      me.expertise.skills.length > 0 && `Your skills: ${me.expertise.skills.join(", ")}.`,
      `Teammates: ${listed(others, "and", MAX_TEAMMATES)}.`,
      turn.run.by === "model" &&
        "Your tools are all that you have: you can't read files or run programs. Never claim work that you haven't done.",
      ...HOW_TURNS_WORK,
      ...(settings.discipline === "off" ? [] : THE_THREE_RULES),
      await context.instructionsFor(context, me),
      state && voicePrompt(settings, me, state.mood),
    ]
      .filter(Boolean)
      .join("\n")
  })
}

function describe({ name, role, human }: Teammate, profile?: string | null, absence?: string): string {
  const facts = [human && "a person", role, profile && oneLine(profile, MAX_PROFILE_LENGTH)].filter(Boolean)
  const about = [facts.join(": "), absence].filter(Boolean).join("; ")
  return about ? `${name} (${about})` : name
}

/** The turn's mail, and where its answer goes. An agent that `remembers` its earlier turns gets less history. */
export async function promptFor(turn: HostedTurn, { remembers }: { remembers: boolean }): Promise<string> {
  const { main } = turn
  const thread = remembers && !main.room ? [] : [{ thread: main.thread }]
  // People seldom mark a follow-up as a reply, so the rest of the room or pair counts too.
  const around = remembers ? [] : [main.room ? { member: main.room } : { with: main.from }]
  const history = await loadHistory(turn, [...thread, ...around])
  return turn.read(async (context) => {
    const { tx, roster, settings } = context
    const me = roster.get(turn.member)
    const frameAll = (messages: readonly Message[]) =>
      messages.map((message) => frameMessage(message, { budget: MAX_EARLIER_LENGTH, now: tx.now })).join("\n")
    const sent = (await sentInJob(context, me)).map((row) => viewMessage(roster, row))
    const target = turn.replyTo

    const unseen = history.filter((message) => !sent.some(({ id }) => id === message.id))
    const shortened = unseen.map((message) => ({ ...message, text: message.text.slice(0, MAX_EARLIER_LENGTH) }))
    const latest = unseen.slice(0, messagesThatFit(shortened, { budget: settings.limits.context, now: tx.now }).length)
    const lacksTarget = target && ![...turn.mail, ...latest].some(({ id }) => id === target.id)
    const earlier = [...(lacksTarget ? [target] : []), ...latest.reverse()]
    const tasks = await describeTasks(context, me)
    return [
      mailHeading([...earlier, ...turn.mail, ...sent]),
      earlier.length > 0 && `Earlier:\n${frameAll(earlier)}`,
      `New:\n${frameMessages(turn.mail, { budget: turn.contextLimit, now: tx.now })}`,
      sent.length > 0 &&
        `An earlier try at this mail broke off after you had sent ${counted(sent.length, "message")}. Don't send any again:\n${frameAll(sent)}`,
      tasks && `Your tasks: ${tasks}.`,
      describeAnswerTarget(target),
    ]
      .filter(Boolean)
      .join("\n\n")
  })
}

async function describeTasks({ tx }: Context, me: Teammate): Promise<string> {
  const mine = (await unfinishedTasks(tx)).filter(({ owner }) => owner === me.id)
  return listed(mine.map((task) => `${formatTaskId(task)} ${JSON.stringify(oneLine(task.title, 50))} (${task.state})`))
}

export function reminderFor({ replyTo }: HostedTurn): string {
  return `earshot: you ended your turn with no text, and ${replyTo?.id} needs an answer. Give it now.`
}
