import type { MemberCard } from "../../../src/contract/page-team.js"
import { listed, oneLine, percent, withCommas } from "../../../src/core/text.js"
import { Detail } from "../../components/section.js"
import { RelativeTime } from "../../components/time.js"
import { activityPath, Link } from "../../lib/router.js"

const DRIVER_LABELS = {
  model: "A model",
  command: "A program",
  acp: "A coding agent, over ACP",
  a2a: "An agent elsewhere, over A2A",
}

/** What seldom changes about a member, or is seldom needed. */
export function MemberDetails({ member }: { member: MemberCard }) {
  const { name, role, profile, groups, buffer, client, context, headroom, whyNoWake, lastInitiative, unread } = member
  return (
    <dl className="details-list">
      {role && <Detail name="Role">{oneLine(role)}</Detail>}
      {profile && <Detail name="Profile">{oneLine(profile)}</Detail>}
      {groups.length > 0 && <Detail name="Groups">{listed(groups)}</Detail>}
      {buffer && <Detail name="Buffer">{oneLine(buffer)}</Detail>}
      {client && (
        <Detail name="Client">
          {client}
          {whyNoWake && `, which sees mail only at its next turn: ${whyNoWake}`}
        </Detail>
      )}
      {member.hosted && <HostingDetails hosted={member.hosted} />}
      {context !== null && <Detail name="Context">{percent(context)} used</Detail>}
      {headroom !== null && <Detail name="Rate limit">{percent(headroom)} left</Detail>}
      {lastInitiative && (
        <Detail name="Initiative">
          <span>
            {oneLine(lastInitiative.text)}, <RelativeTime at={lastInitiative.at} />
          </span>
        </Detail>
      )}
      <Detail name="Mail">
        <span>
          {unread} unread · <Link to={activityPath(name)}>Its events</Link>
        </span>
      </Detail>
    </dl>
  )
}

function HostingDetails({ hosted: { by, hindrance, tokens } }: { hosted: NonNullable<MemberCard["hosted"]> }) {
  return (
    <>
      <Detail name="Hosted">{`${DRIVER_LABELS[by]}${hindrance ? `, which is ${hindrance.why}` : ""}`}</Detail>
      {tokens && (
        <Detail name="Tokens today">
          {withCommas(tokens.today)}
          {tokens.budget && ` of ${withCommas(tokens.budget)}`}
        </Detail>
      )}
    </>
  )
}
