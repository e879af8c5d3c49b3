import type { RunBy } from "../../../contract/settings/run.js"
import { MINUTE } from "../../../core/duration.js"
import { uniqueKey } from "../../../core/ids.js"
import { isRecord } from "../../../core/json.js"
import type { Answer } from "../../turns/answers.js"
import type { Driver } from "../driver.js"
import { introductionFor, promptFor, reminderFor } from "../prompts.js"
import { AcpAgent, type AcpTurn } from "./acp-agent.js"

/** An agent that can take up its session again needn't fill memory while it has no mail. */
const KEPT_WHILE_IDLE = 10 * MINUTE

interface Memo {
  session: string
  /** Changes with every turn, which shows a hub that another has gone on with the session. */
  mark: string
}

/** Keeps a coding agent running, with one session for all its turns. */
export class AcpDriver implements Driver<RunBy<"acp">> {
  private agent: AcpAgent | null = null
  private mark = ""
  private closing = Promise.resolve()
  private cancelClosing = () => {}

  async answer(turn: AcpTurn): Promise<Answer> {
    const memo = isRecord(turn.memo) ? (turn.memo as unknown as Memo) : null
    this.cancelClosing()
    if (memo?.mark !== this.mark || !this.agent?.isAlive) await this.close()
    this.agent ??= await AcpAgent.start(turn)
    const { agent } = this
    try {
      return await agent.during(turn, () => this.converse(agent, turn, memo))
    } finally {
      if (!agent.isAlive) await this.close()
      else if (agent.canResume)
        this.cancelClosing = turn.clock.at(turn.clock.now() + KEPT_WHILE_IDLE, () => this.close())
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
    const news = agent.isNews(introduction) ? [introduction] : []
    const answer = await agent.prompt(turn, [...news, await promptFor(turn, { remembers })].join("\n\n"))
    return answer.text || !(await turn.isAnswerDue()) ? answer : agent.prompt(turn, reminderFor(turn))
  }
}
