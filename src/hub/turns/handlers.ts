import { memberRetired, teamResumed } from "../../contract/events/team.js"
import type { turnOperations } from "../../contract/operations/turns.js"
import { NOT_FOR_SUBAGENTS } from "../../contract/wording/subagents.js"
import { EarshotError } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { acknowledge } from "../mail/leases.js"
import { loadMessage } from "../mail/messages.js"
import { goIdle } from "../mail/take.js"
import { isDatabaseFailure } from "../store/database.js"
import {
  type Call,
  type Handlers,
  type Reaction,
  reaction,
  type TimerHandlers,
  type WriteCall,
} from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { mayWriteTo } from "../team/token-limits.js"
import { isRequest } from "./answers.js"
import { nextBatch } from "./batch.js"
import { retryClientNow } from "./client-failures.js"
import {
  beginTurn,
  checkTurn,
  failTurn,
  findOpenTurn,
  finishTurn,
  mayTakeMail,
  onTurnTimer,
  renewTurn,
  TURN_TIMER,
  type TurnRef,
  viewTurn,
} from "./engine.js"
import { clearRetries, retryNow } from "./retries.js"
import { TurnError } from "./turn-error.js"

// The engine's operations, for a gateway that runs an agent outside the hub. A call reaches only its speaker's own
// turn, and the answer is sent under the call's token, so a guest can do no more than with take, send and ack.

const REJECTION = "I take no mail from you."

/** The turn's id already makes a repeat safe, and gives a fresher result than a stored one. */
const repeat = { keep: () => undefined }

export const turnHandlers: Handlers<typeof turnOperations> = {
  beginTurn: {
    async run(call, { id, allowFrom }) {
      const { speaker, wait } = call
      const ref = ownTurn(call, id)
      const open = findOpenTurn(call, ref)
      if (open) return { turn: await viewTurn(call, ref, open), turnedAway: [] }
      if (wait.isDismissed || speaker.turns.latest?.id === id) return { turn: null, turnedAway: [] }
      if (isHosted(speaker)) {
        const hint = "Take its run: out of earshot.yaml, or join under another name."
        throw new EarshotError("conflict", `the hub runs ${speaker.name} itself.`, hint)
      }

      const turnedAway = allowFrom ? await turnAwayOthers(call, allowFrom) : []
      const turn = turnedAway.length > 0 ? null : await beginTurn(call, ref, null)
      if (turn || turnedAway.length > 0 || wait.isOver) return { turn, turnedAway }
      // While another gateway has the member's turn, the member is not idle.
      return speaker.turns.open ? wait.park(speaker.id, { for: "mail", reader: id }) : goIdle(call, id)
    },
    repeat,
  },

  renewTurn: {
    async run(call, { id }) {
      const ref = ownTurn(call, id)
      const error = await checkTurn(call, ref)
      await (error ? failTurn(call, ref, error) : renewTurn(call, ref))
      return statusOf(call, id)
    },
    repeat,
  },

  finishTurn: {
    // A refused answer undoes its transaction, so the failure needs a second one.
    async prepare({ change }, { id, text }) {
      const end = (step: (call: WriteCall, ref: TurnRef) => Promise<void>) =>
        change((call) => step(call, ownTurn(call, id)).then(() => statusOf(call, id)))
      try {
        return await end((call, ref) => finishTurn(call, ref, { text }))
      } catch (error) {
        if (!(error instanceof TurnError)) throw error
        return end((call, ref) => failTurn(call, ref, withinTokenLimits(call, error)))
      }
    },
    run: async (_call, _input, status) => status as ReturnType<typeof statusOf>,
    repeat,
  },

  failTurn: {
    async run(call, { id, reason, detail }) {
      const ref = ownTurn(call, id)
      if (reason === "stopping") call.waits.dismiss(ref.member, id)
      const error =
        reason === "stopping"
          ? new TurnError("stopping", "its gateway stopped")
          : new TurnError("service", "its agent ended with an error", { detail })
      await failTurn(call, ref, withinTokenLimits(call, error))
      return statusOf(call, id)
    },
    repeat,
    skipsPresence: true,
  },
}

export const turnTimers: TimerHandlers = { [TURN_TIMER]: onTurnTimer }

export const turnReactions: Reaction[] = [
  reaction(teamResumed, async (change, { member }) => {
    const { roster } = change
    const resumed = member === null ? roster.all : (roster.findGroup(member)?.members ?? [roster.require(member)])
    for (const { id } of resumed) {
      await retryNow(change, id)
      await retryClientNow(change, id)
    }
  }),
  // Whoever takes the name next must inherit neither a back-off nor the way to an earlier request.
  reaction(memberRetired, (change, { memberId }) =>
    clearRetries(change, memberId, { job: null, subRequests: {}, failure: null, exit: null }),
  ),
]

function ownTurn({ speaker, isSubagent }: Call, id: string): TurnRef {
  if (isSubagent) throw new EarshotError("forbidden", NOT_FOR_SUBAGENTS)
  if (speaker.human)
    throw new EarshotError(
      "forbidden",
      `${speaker.name} is a person, and only agents have turns.`,
      "Use an agent's token.",
    )
  const { open } = speaker.turns
  if (open?.id === id && open.host) throw new EarshotError("forbidden", "this turn is run by the hub.")
  return { member: speaker.id, id }
}

/** An error's detail may hold the caller's words, and goes to every human. Its cause is in the hub's own words. */
function withinTokenLimits(call: WriteCall, error: TurnError): TurnError {
  return call.roster.humans.every((human) => mayWriteTo(call, human)) ? error : new TurnError(error.kind, error.message)
}

function statusOf({ roster, speaker }: Call, id: string) {
  const { open, latest } = roster.get(speaker.id).turns
  const ending = latest?.id === id ? latest.ending : null
  return { state: open?.id === id ? "open" : (ending?.outcome ?? "unknown"), cause: ending?.cause ?? null } as const
}

/** Clears the next batch of mail from members that are not in `allowFrom`, with no turn. The hub's notices pass. */
async function turnAwayOthers(call: WriteCall, allowFrom: string[]) {
  const { tx, roster, speaker } = call
  const allowed = new Set([...allowFrom, SYSTEM_MEMBER.name].map(nameKey))
  const batch = mayTakeMail(call, speaker) && !allowed.has("*") ? await nextBatch(call, speaker) : null
  const rows = batch?.rows.filter(({ sender }) => !allowed.has(nameKey(roster.get(sender).name))) ?? []
  for (const row of rows) {
    await acknowledge(call, speaker, [row.id])
    if (!isRequest(await loadMessage(tx, row.message))) continue
    // A rule or the token's limits may refuse the rejection, before anything is written. The request then times out.
    await call.sendMessage(call, { replyTo: row.id, kind: "rejection", text: REJECTION }).catch((cause) => {
      if (!(cause instanceof EarshotError) || isDatabaseFailure(cause.code)) throw cause
    })
  }
  return rows.map(({ id, sender }) => ({ id, from: roster.get(sender).name }))
}
