import { Fragment } from "react"
import { HUB } from "../../../src/core/names.js"
import { call } from "../../api/client.js"
import { useInfiniteList } from "../../api/infinite-list.js"
import type { AuditEvent } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { EmptyState, QueryFallback } from "../../components/feedback.js"
import { ScrollArea } from "../../components/layout.js"
import { LoadMore } from "../../components/load-more.js"
import { ClockTime, DayHeading } from "../../components/time.js"
import { Link, threadPath } from "../../lib/router.js"
import { describeEvent, isFailure } from "./event-text.js"

const MAX_GROUPED_LINKS = 3

export function EventLog({ query }: { query: URLSearchParams }) {
  const param = (name: string) => query.get(name)?.trim() || undefined
  const filter = { type: param("type"), member: param("member"), about: param("about") }
  const list = useInfiniteList(["activity", filter], (cursor) => call("activity", { ...filter, limit: 100, cursor }))
  const { entries, hasOlder } = list
  const groups = groupSimilar(entries ?? [])
  return (
    <ScrollArea
      className="event-log"
      onScroll={({ currentTarget }) => list.setScrolledAway(currentTarget.scrollTop > 0)}
    >
      {!entries && <QueryFallback error={list.error} />}
      {entries?.length === 0 && (
        <EmptyState icon="pulse" title={hasOlder ? "No recent event matches" : "No event matches"}>
          <Link to="/activity">Clear the filters</Link> to see the whole log.
        </EmptyState>
      )}
      {groups.map(([event, ...similar], index) => (
        <Fragment key={event.seq}>
          <DayHeading at={event.at} previous={groups[index - 1]?.[0].at} className="label" />
          <EventRow event={event} similar={similar} />
        </Fragment>
      ))}
      <LoadMore list={list} label="Look further back" hint="A filter reaches older events." />
    </ScrollArea>
  )
}

/** Groups consecutive deliveries or reads by one member within the same minute, so that they share a row. */
function groupSimilar(events: AuditEvent[]): [AuditEvent, ...AuditEvent[]][] {
  const groups: [AuditEvent, ...AuditEvent[]][] = []
  const groupKey = ({ type, actor, at }: AuditEvent) => `${type} ${actor} ${at.slice(0, 16)}`
  for (const event of events) {
    const group = groups.at(-1)
    if (group && /^message\.(read|delivered)$/.test(event.type) && groupKey(group[0]) === groupKey(event))
      group.push(event)
    else groups.push([event])
  }
  return groups
}

function EventRow({ event, similar }: { event: AuditEvent; similar: AuditEvent[] }) {
  const actor = event.actor ?? HUB
  return (
    <article className="event list-row" data-list-item tabIndex={-1}>
      <ClockTime className="numeric" at={event.at} precision="seconds" />
      <Avatar name={actor} size="small" />
      <p>
        <span className="name">{actor}</span> {describeEvent(event)}
        {similar.slice(0, MAX_GROUPED_LINKS).map(({ seq, message }) => (
          <Fragment key={seq}>
            , <Link to={threadPath(message ?? "")}>{message}</Link>
          </Fragment>
        ))}
        {similar.length > MAX_GROUPED_LINKS && ` and ${similar.length - MAX_GROUPED_LINKS} more`}
      </p>
      <span className={`event-type ${isFailure(event) ? "red" : "muted"}`} title={`Event ${event.seq}`}>
        {event.type}
      </span>
    </article>
  )
}
