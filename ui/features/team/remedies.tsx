import type { StalledAgent } from "../../../src/contract/page-team.js"
import { listed } from "../../../src/core/text.js"
import { useHubMutation } from "../../api/queries.js"
import { Button } from "../../components/button.js"
import { Command } from "../../components/command.js"
import { ConfirmButton } from "../../components/confirm.js"
import { ErrorAlert } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { Link, memberPath } from "../../lib/router.js"

/** The sheet has the reply's field, so that its text outlives the stall and its card. */
export const replyPath = (name: string): string => `${memberPath(name)}?reply`

/** What can be done about one agent's stall, each beside what it will do. */
export function Remedies({ agent, hasReplyField = false }: { agent: StalledAgent; hasReplyField?: boolean }) {
  const { name, remedies, stall } = agent
  const needsTerminal = remedies.length === 0 && /^(earshot restart|tmux) /.test(stall.command)
  return (
    <div className="remedies">
      {remedies.includes("reply") && !hasReplyField && (
        <div className="remedy">
          <Link to={replyPath(name)} className="button primary" data-hotkey="r">
            <Icon name="reply" />
            Reply
          </Link>
          <p>Wakes {name} with your message.</p>
        </div>
      )}
      {remedies.includes("retry") && <Retry names={[name]} />}
      {remedies.includes("restart") && <Restart names={[name]} />}
      {needsTerminal && (
        <div>
          <p className="muted small">It can't be restarted from here, only on the machine that it ran on.</p>
          <Command text={stall.command} />
        </div>
      )}
    </div>
  )
}

/** The remedies that several agents of one outage share. */
export function SharedRemedies({ agents }: { agents: StalledAgent[] }) {
  const [retry, restart] = (["retry", "restart"] as const).map((remedy) =>
    agents.filter(({ remedies }) => remedies.includes(remedy)).map(({ name }) => name),
  ) as [string[], string[]]
  return (
    <div className="remedies">
      {retry.length > 1 && <Retry names={retry} />}
      {restart.length > 1 && <Restart names={restart} />}
    </div>
  )
}

function Retry({ names }: { names: string[] }) {
  const { mutate, error } = useHubMutation()
  // With no name, `resume` would also end pauses that somebody meant to keep.
  const retry = () => forEach(names, (name) => mutate("resume", { name }))
  return (
    <div className="remedy">
      <Button variant="primary" onClick={retry}>
        {names.length > 1 ? `Try ${allOf(names)} again` : "Try again"}
      </Button>
      <p>Wakes {names.length > 1 ? "them" : names[0]} for another try now.</p>
      <ErrorAlert error={error} />
    </div>
  )
}

function Restart({ names }: { names: string[] }) {
  const [only] = names.length === 1 ? names : []
  const label = only ? "Restart" : `Restart ${allOf(names)}`
  return (
    <div className="remedy">
      <ConfirmButton
        title={`Restart ${only ?? `${names.length} agents`}?`}
        confirmLabel={label}
        consequence={
          <>
            <p>
              This starts {listed(names)} again on the hub's machine, with the same program, folder and settings as
              before.
            </p>
            <p>
              Whatever still runs is ended first. Files stay as they are, and a coding client resumes its conversation
              if it can.
            </p>
          </>
        }
        onConfirm={(mutate) => forEach(names, (name) => mutate("repeatStart", { name }))}
      >
        {label}
      </ConfirmButton>
      <p>{only ? "Starts its program" : "Starts their programs"} again, to go on with the work.</p>
    </div>
  )
}

/** One that has recovered meanwhile is refused, and mustn't hold up the others. Null if every call has failed. */
async function forEach(names: string[], call: (name: string) => Promise<object | null>): Promise<object | null> {
  let result: object | null = null
  for (const name of names) result = (await call(name)) ?? result
  return result
}

function allOf({ length }: string[]): string {
  return length === 2 ? "both" : `all ${length}`
}
