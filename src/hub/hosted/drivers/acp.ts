import { RequestError } from "@agentclientprotocol/sdk"
import { MINUTE } from "../../../core/duration.js"
import { uniqueKey } from "../../../core/ids.js"
import { sendNotice } from "../../mail/notices.js"
import { quoting } from "../../mail/quotes.js"
import type { Answer } from "../../turns/answers.js"
import { quoteDetail } from "../../turns/retries.js"
import { refusedMail, TurnError } from "../../turns/turn-error.js"
import type { AcpTurn, Driver } from "../driver.js"
import { setWarning } from "../hosting.js"
import { introductionFor, promptFor, reminderFor } from "../prompts.js"
import { redactSecrets } from "../secrets.js"
import { AcpAgent } from "./acp-agent.js"
import { detailOf, isRefusal } from "./acp-errors.js"

/** An agent that can resume its session is ended after this long without mail, to free its memory. */
const IDLE_TIMEOUT = 10 * MINUTE

interface Memo {
  session?: string
  /** No prompt has been answered in the session yet. */
  isNew?: boolean
  /** The job for whose mail the session before this one was given up. */
  droppedFor?: string
  /** Changes with every turn, so that a hub notices when another hub has continued the session. */
  mark: string
}

/** Keeps a coding agent running, with one session for all its turns. */
export class AcpDriver implements Driver<"acp"> {
  private agent: AcpAgent | null = null
  private mark = ""
  private closing = Promise.resolve()
  private cancelClosing = () => {}

  async answer(turn: AcpTurn): Promise<Answer> {
    const memo = turn.memo as Memo | null
    this.cancelClosing()
    if (memo?.mark !== this.mark || !this.agent?.isAlive) await this.close()
    this.agent ??= await AcpAgent.start(turn)
    const { agent } = this
    try {
      return await agent.runTurn(turn, () => this.converse(agent, turn, memo ?? { mark: "" }))
    } finally {
      if (!agent.isAlive) await this.close()
      else if (agent.canResume) this.cancelClosing = turn.clock.at(turn.clock.now() + IDLE_TIMEOUT, () => this.close())
    }
  }

  close(): Promise<void> {
    const { agent } = this
    this.cancelClosing()
    this.agent = null
    if (agent) this.closing = agent.end()
    return this.closing
  }

  private async converse(agent: AcpAgent, turn: AcpTurn, earlier: Memo): Promise<Answer> {
    const { id: session, whyNotLoaded } = await agent.openSession(turn, earlier.session)
    const remembers = session === earlier.session
    this.mark = uniqueKey()
    const memo: Memo = { session, mark: this.mark, isNew: !remembers || earlier.isNew, droppedFor: earlier.droppedFor }
    await turn.saveMemo(memo)
    if (whyNotLoaded !== undefined && !earlier.isNew) await tellOfNewSession(turn, "couldn't load it", whyNotLoaded)

    const introduction = await introductionFor(turn)
    const preamble = agent.needsIntroduction(introduction) ? [introduction] : []
    const prompt = (text: string) => agent.prompt(turn, text).catch((cause: unknown) => blame(agent, turn, memo, cause))
    const answer = await prompt([...preamble, await promptFor(turn, { remembers })].join("\n\n"))
    if (memo.isNew || memo.droppedFor) await turn.saveMemo({ session, mark: this.mark } satisfies Memo)
    const why = agent.quirks.whyNoTools ?? "Look at what its own settings say about MCP servers."
    const warning = `${turn.name} can answer, but can't write to others or work on tasks, since its agent has not started earshot's MCP server. ${why}`
    await turn.change((change) => setWarning(change, turn.member, agent.hasTools ? null : warning))
    return answer.text || !(await turn.isAnswerDue()) ? answer : prompt(reminderFor(turn))
  }
}

/**
 * Finds out whether an error is the mail's fault. A wrong set-up can look the same, but also fails a harmless prompt. An
 * agent keeps a refused prompt in its session, and would send it to its model again with all later mail. So that session
 * is given up, which also mends one that has grown too long, and the mail is refused only if it fails in a new one.
 */
async function blame(
  agent: AcpAgent,
  turn: AcpTurn,
  { isNew, droppedFor, mark }: Memo,
  cause: unknown,
): Promise<never> {
  if (!(cause instanceof RequestError)) throw cause
  const verdict = isRefusal(cause)
  // An error that gives no reason may pass, and is not worth a session the first time.
  const isSuspect = verdict === "yes" || (verdict === "perhaps" && (turn.main.attempt ?? 1) > 1)
  if (!isSuspect || !(await agent.passesTest(turn))) throw cause
  const detail = detailOf(cause)
  await turn.saveMemo({ droppedFor: turn.job, mark } satisfies Memo)
  agent.dropSession()
  if (!isNew) await tellOfNewSession(turn, `failed in it on ${turn.main.id}`, detail)
  const why =
    verdict === "yes"
      ? "its agent's model refused it"
      : "its agent gave an error for it, and none for a harmless prompt"
  const isCertain = isNew && (verdict === "yes" || droppedFor === turn.job)
  throw isCertain ? refusedMail(why, detail) : new TurnError("mail", why, { detail })
}

function tellOfNewSession(turn: AcpTurn, why: string, detail: string): Promise<unknown> {
  const quote = quoteDetail(turn.member, redactSecrets(detail, turn.run))
  const text = quoting`${turn.name} has lost its session, since its agent ${why}. It goes on in a new one, which has only its latest mail.${quote}`
  return turn.change((change) =>
    sendNotice(change, { to: change.roster.humans, kind: "heads_up", text, parties: [turn.member] }),
  )
}
