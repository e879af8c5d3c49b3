import type { ReactNode } from "react"
import { listed, oneLine, percent, withCommas } from "../../../src/core/text.js"
import { useMember } from "../../api/overview.js"
import type { Member } from "../../api/types.js"
import { Dialog } from "../../components/dialog.js"
import { Empty } from "../../components/feedback.js"
import { Markdown } from "../../components/markdown.js"
import { Fact, Section } from "../../components/section.js"
import { Relative } from "../../components/time.js"
import { Link } from "../../lib/router.js"
import { Controls, Doing } from "./agent-card.js"
import { Mood } from "./condition.js"
import { State } from "./member-state.js"
import { AgentNeeds } from "./needs-charts.js"

export function MemberSheet({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const member = useMember(name)
  if (!member) {
    return (
      <Dialog title="Member" onClose={onClose}>
        <Empty title={`Nobody is called ${oneLine(name, 64)}`}>
          It may have been renamed. Close this to see the team.
        </Empty>
      </Dialog>
    )
  }
  const { role, profile, groups, buffer, client, context, headroom, whyNoWake, lastInitiative, lastLine, unread } =
    member
  return (
    <Dialog title={name} shape="sheet" onClose={onClose}>
      <dl className="facts">
        <Fact name="State">
          <State member={member} /> <Mood member={member} />
        </Fact>
        <Fact name="Doing">
          <span>
            <Doing agent={member} />
          </span>
        </Fact>
        {role && <Fact name="Role">{oneLine(role)}</Fact>}
        {profile && <Fact name="Profile">{oneLine(profile)}</Fact>}
        {groups.length > 0 && <Fact name="Groups">{listed(groups)}</Fact>}
        {buffer && <Fact name="Buffer">{oneLine(buffer)}</Fact>}
        {client && (
          <Fact name="Client">
            {client}
            {whyNoWake && `, which sees mail only at its next turn: ${whyNoWake}`}
          </Fact>
        )}
        {member.hosted && <Hosting hosted={member.hosted} />}
        {context !== null && <Fact name="Context">{percent(context)} used</Fact>}
        {headroom !== null && <Fact name="Rate limit">{percent(headroom)} left</Fact>}
        {lastInitiative && (
          <Fact name="Initiative">
            <span>
              {oneLine(lastInitiative.text)}, <Relative at={lastInitiative.at} />
            </span>
          </Fact>
        )}
        <Fact name="Mail">
          <span>
            {unread} unread · <Link to={`/activity?${new URLSearchParams({ member: name })}`}>Its events</Link>
          </span>
        </Fact>
      </dl>
      {!member.human && member.state !== "retired" && <Controls agent={member} />}
      {lastLine && (
        <Section title="Last line">
          <Markdown text={lastLine.text} />
        </Section>
      )}
      {member.needs && (
        <Section title="Needs">
          <AgentNeeds agent={member} />
        </Section>
      )}
    </Dialog>
  )
}

const RUN_BY = {
  model: "A model",
  command: "A program",
  acp: "A coding agent, over ACP",
  a2a: "An agent elsewhere, over A2A",
}

function Hosting({ hosted: { by, hindrance, tokens } }: { hosted: NonNullable<Member["hosted"]> }): ReactNode {
  return (
    <>
      <Fact name="Hosted">{`${RUN_BY[by]}${hindrance ? `, which is ${hindrance.why}` : ""}`}</Fact>
      {tokens && (
        <Fact name="Tokens">
          {`${withCommas(tokens.today)}${tokens.budget ? ` of ${withCommas(tokens.budget)}` : ""} today, ${withCommas(tokens.total)} in all`}
        </Fact>
      )}
    </>
  )
}
