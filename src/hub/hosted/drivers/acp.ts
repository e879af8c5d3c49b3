import { MINUTE } from "../../../core/duration.js"
import { uniqueKey } from "../../../core/ids.js"
import type { Answer } from "../../turns/answers.js"
import type { AcpTurn, Driver } from "../driver.js"
import { introductionFor, promptFor, reminderFor } from "../prompts.js"
import { AcpAgent } from "./acp-agent.js"

/** An agent that can resume its session is ended after this long without mail, to free its memory. */
const IDLE_TIMEOUT = 10 * MINUTE

interface Memo {
  session: string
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
      return await agent.runTurn(turn, () => this.converse(agent, turn, memo))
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

  private async converse(agent: AcpAgent, turn: AcpTurn, memo: Memo | null): Promise<Answer> {
    const session = await agent.openSession(turn, memo?.session)
    const remembers = session === memo?.session
    this.mark = uniqueKey()
    await turn.saveMemo({ session, mark: this.mark } satisfies Memo)

    const introduction = await introductionFor(turn)
    const preamble = agent.needsIntroduction(introduction) ? [introduction] : []
    const answer = await agent.prompt(turn, [...preamble, await promptFor(turn, { remembers })].join("\n\n"))
    return answer.text || !(await turn.isAnswerDue()) ? answer : agent.prompt(turn, reminderFor(turn))
  }
}
