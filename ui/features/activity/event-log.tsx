import { Fragment, type ReactNode } from "react"
import { HUB } from "../../../src/core/names.js"
import { call } from "../../api/client.js"
import { useHistory } from "../../api/infinite-list.js"
import type { AuditEvent } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Empty, Missing } from "../../components/feedback.js"
import { Scroller } from "../../components/layout.js"
import { Older } from "../../components/load-more.js"
import { Clock, dayOf } from "../../components/time.js"
import { Link, threadPath } from "../../lib/router.js"
import { describeEvent, isTrouble } from "./event-text.js"

const MOST_ALIKE = 3

export function Log({ query }: { query: URLSearchParams }): ReactNode {
  const given = (name: string) => query.get(name)?.trim() || undefined
  const filter = { type: given("type"), member: given("member"), about: given("about") }
  const history = useHistory(["activity", filter], (cursor) => call("activity", { ...filter, limit: 100, cursor }))
  const { entries, hasOlder } = history
  const runs = runsIn(entries ?? [])
  return (
    <Scroller className="log" onScroll={({ currentTarget }) => history.hold(currentTarget.scrollTop > 0)}>
      {!entries && <Missing error={history.error} />}
      {entries?.length === 0 && (
        <Empty icon="pulse" title={hasOlder ? "No recent event matches" : "No event matches"}>
          <Link to="/activity">Clear the filters</Link> to see the whole log.
        </Empty>
      )}
      {runs.map(([event, ...alike], index) => {
        const day = dayOf(event.at)
        const before = runs[index - 1]?.[0]
        return (
          <Fragment key={event.seq}>
            {(!before || dayOf(before.at) !== day) && <h2 className="label">{day}</h2>}
            <EventRow event={event} alike={alike} />
          </Fragment>
        )
      })}
      <Older history={history} title="Look further back" otherwise="A filter reaches older events." />
    </Scroller>
  )
}

/** Messages that one member was handed or read in the same minute share a line. */
function runsIn(events: AuditEvent[]): [AuditEvent, ...AuditEvent[]][] {
  const runs: [AuditEvent, ...AuditEvent[]][] = []
  const likeness = ({ type, actor, at }: AuditEvent) => `${type} ${actor} ${at.slice(0, 16)}`
  for (const event of events) {
    const run = runs.at(-1)
    if (run && /^message\.(read|delivered)$/.test(event.type) && likeness(run[0]) === likeness(event)) run.push(event)
    else runs.push([event])
  }
  return runs
}

function EventRow({ event, alike }: { event: AuditEvent; alike: AuditEvent[] }): ReactNode {
  const actor = event.actor ?? HUB
  return (
    <article className="event" data-item tabIndex={-1}>
      <Clock at={event.at} to="seconds" />
      <Avatar name={actor} size="small" />
      <p>
        <span className="name">{actor}</span> {describeEvent(event)}
        {alike.slice(0, MOST_ALIKE).map(({ seq, message }) => (
          <Fragment key={seq}>
            , <Link to={threadPath(message ?? "")}>{message}</Link>
          </Fragment>
        ))}
        {alike.length > MOST_ALIKE && ` and ${alike.length - MOST_ALIKE} more`}
      </p>
      <span className={isTrouble(event) ? "event-type red" : "event-type"} title={`Event ${event.seq}`}>
        {event.type}
      </span>
    </article>
  )
}
