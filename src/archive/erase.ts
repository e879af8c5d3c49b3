import { EarshotError } from "../core/errors.js"
import type { OutputOf } from "../core/operation.js"
import { contentOf, loadMessages, requireMessage, type StoredMessage } from "../mail/messages.js"
import { eraseResults } from "../store/call-keys.js"
import { query } from "../store/query.js"
import type { Command, Handler, Services } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { eraseOtherWords, mentionsAny } from "./erase-member.js"
import { eraseMessages } from "./erase-messages.js"
import type { archiveOperations } from "./operations.schema.js"
import { removeFromDropbox } from "./snapshots.js"

type Erased = OutputOf<typeof archiveOperations.erase>

const STEP = 100

/** The member's own, and those in which the hub may have repeated its words. */
const selectCandidates = query(({ db, team }, p: { member: number; after: number }) =>
  db
    .selectFrom("messages")
    .select("seq")
    .where("team", "=", team)
    .where("seq", ">", p.after)
    .where("salt", "!=", "")
    .where((eb) => eb.or([eb("sender", "=", p.member), eb("via", "=", "hub"), eb("kind", "=", "handoff")]))
    .orderBy("seq")
    .limit(STEP),
)

/** It goes in steps, between which the team's other work gets its turn. If it is cut short, it can be run again. */
export const eraseHandler: Handler<typeof archiveOperations.erase, Erased> = {
  async prepare(services, { message, member }) {
    if ((message === undefined) === (member === undefined))
      throw new EarshotError("invalid_input", "give a message or a member to erase, and only one of them.")
    const erased = await (member === undefined ? eraseOne(services, message ?? "") : eraseAllOf(services, member))
    await services.change(({ tx, roster }) => eraseResults(tx, roster.find(member ?? "")?.id))
    await services.store.scrub()
    return erased
  },
  run: async (_call, _input, erased) => erased,
}

async function eraseOne(services: Services, id: string): Promise<Erased> {
  return { messages: await step(services, async (call) => [await requireMessage(call, id)]), tasks: 0 }
}

async function eraseAllOf(services: Services, name: string): Promise<Erased> {
  const member = await services.read(async ({ roster }) => roster.require(name))
  const tasks = await services.change((call) => eraseOtherWords(call, member))
  let messages = 0
  for (let after: number | undefined = 0; after !== undefined; ) {
    // A step may run twice, so it must not start from where its first run ended.
    const page: { member: number; after: number } = { member: member.id, after }
    messages += await step(services, async ({ tx }) => {
      const seqs: number[] = (await tx.all(selectCandidates, page)).map(({ seq }) => seq)
      after = seqs.at(-1)
      return (await loadMessages(tx, seqs)).filter((message) => holdsWordsOf(member, tasks, message))
    })
  }
  return { messages, tasks: tasks.size }
}

function holdsWordsOf({ id, name }: Teammate, tasks: ReadonlySet<number>, message: StoredMessage): boolean {
  const { text } = contentOf(message)
  const quotesItsLastText = text.startsWith(`${name} `) && text.includes("\n> ")
  return message.sender === id || quotesItsLastText || mentionsAny(message.content, tasks)
}

async function step(services: Services, choose: (call: Command) => Promise<StoredMessage[]>): Promise<number> {
  const { count, orphans, dir } = await services.change(async (call) => {
    const messages = (await choose(call)).filter((message) => !contentOf(message).erased)
    return { count: messages.length, orphans: await eraseMessages(call, messages), dir: call.dir }
  })
  for (const orphan of orphans) if (dir !== null) removeFromDropbox(dir, orphan)
  return count
}
