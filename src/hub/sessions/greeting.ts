import { THE_THREE_RULES } from "../../contract/wording/three-rules.js"
import { listed, oneLine } from "../../core/text.js"
import { openRequests, pendingResponders } from "../mail/deadlines.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import type { Context } from "../team/context.js"
import { whyNotRunning } from "../team/not-running.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { formatTaskId, unfinishedTasks } from "../work/tasks.js"
import { unansweredBy } from "./unanswered.js"

const MAX_CHARACTERS = 1500
const MAX_LISTED = 16

const HOW_TO_WRITE = [
  "Write with msg_send: your plain text reaches no teammate. Use kind request when you need an answer, and replyTo to give one.",
  "Mail is brought to you and wakes you, so never poll or wait for it. For the human's decision, use kind escalation.",
  "In a shell: earshot send NAME --file - with a heredoc whose 'EOF' is quoted.",
]

export async function greetingFor(context: Context, me: Teammate): Promise<string> {
  return [await describeSituation(context, me), await context.instructionsFor(context, me)].filter(Boolean).join("\n")
}

/** Tells the agent who it is, who else is here, what is open, and how to write. Lists are shortened until it fits. */
async function describeSituation(context: Context, me: Teammate): Promise<string> {
  const others = context.roster.active.filter(({ id }) => id !== me.id)
  const isHere = (member: Teammate) => member.human || presenceOf(context, member).state !== "offline"
  const team = [...others.filter(isHere), ...others.filter((member) => !isHere(member))].map((member) =>
    describeMember(member, whyNotRunning(context, member)),
  )
  const owed = (await unansweredBy(context, me)).map(
    ({ id, kind, sender }) => `${id} (${kind} from ${context.roster.get(sender).name})`,
  )
  const awaited = await awaitedBy(context, me)

  const mine = (await unfinishedTasks(context.tx)).filter(({ owner }) => owner === me.id)
  const tasks = mine.map((task) => `${formatTaskId(task)} ${JSON.stringify(oneLine(task.title, 50))} (${task.state})`)

  const compose = (most: number) =>
    [
      `You are ${describeMember(me)} on an earshot team.`,
      `Teammates: ${listed(team, "and", most)}.${team.length > most ? " The team tool lists them all." : ""}`,
      owed.length > 0 && `You owe an answer to ${listed(owed, "and", most)}. msg_history shows one by id.`,
      awaited.length > 0 && `You are waiting for the answer to ${listed(awaited, "and", most)}.`,
      tasks.length > 0 && `Your tasks: ${listed(tasks, "and", most)}.`,
      ...(context.settings.discipline === "off" ? [] : THE_THREE_RULES),
      ...HOW_TO_WRITE,
    ]
      .filter(Boolean)
      .join("\n")
  return (
    [MAX_LISTED, 8, 4, 2].map(compose).find((text) => text.length <= MAX_CHARACTERS) ??
    compose(1).slice(0, MAX_CHARACTERS)
  )
}

function describeMember({ name, role, declared }: Teammate, absence?: string): string {
  const repository = declared?.client?.repository
  const facts = [role && oneLine(role, 40), repository && `in ${oneLine(repository, 40)}`, absence].filter(Boolean)
  return facts.length > 0 ? `${name} (${facts.join(", ")})` : name
}

async function awaitedBy(context: Context, me: Teammate): Promise<string[]> {
  const { tx } = context
  const mine = (await openRequests(tx)).filter(({ asker }) => asker === me.id)
  // Only the first few can be listed. The rest are empty strings, which the list only counts.
  const awaited = mine.map(() => "")
  for (const [index, { message }] of mine.slice(0, MAX_LISTED).entries()) {
    const owing = pendingResponders(context, await deliveriesOf(tx, message)).map(({ name }) => name)
    awaited[index] = `${(await loadMessage(tx, message)).id} (from ${listed(owing, "or", 2)})`
  }
  return awaited
}
