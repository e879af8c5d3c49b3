import { keepPreviousData, useQuery } from "@tanstack/react-query"
import { type ReactNode, useMemo, useState } from "react"
import type { Needs } from "../../../src/contract/member.js"
import { DAY, HOUR, MINUTE } from "../../../src/core/duration.js"
import { percent } from "../../../src/core/text.js"
import { call } from "../../api/client.js"
import type { Member } from "../../api/types.js"
import { MemberLabel } from "../../components/avatar.js"
import { SegmentedControl } from "../../components/segmented-control.js"
import { humanize } from "../../lib/format.js"
import { Link, memberPath, navigate, useRoute } from "../../lib/router.js"
import { LineChart, type Point } from "./line-chart.js"

const NEEDS = ["energy", "focus", "morale", "social", "knowledge", "patience"] as const satisfies (keyof Needs)[]
const SPANS = { hour: HOUR, day: DAY, week: 7 * DAY }
type Span = keyof typeof SPANS
const SPAN_NAMES = Object.keys(SPANS) as Span[]
const SPAN_CONTROL = { label: "How far back", options: SPAN_NAMES }

/** One need, with a chart for each agent. */
export function TeamNeedsCharts({ agents }: { agents: Member[] }) {
  const { query } = useRoute()
  const need = NEEDS.find((name) => name === query.get("need")) ?? "energy"
  const span = SPAN_NAMES.find((name) => name === query.get("last")) ?? "hour"
  const setQuery = (changed: object) =>
    navigate(`/team/needs?${new URLSearchParams({ need, last: span, ...changed })}`, { replace: true })
  return (
    <>
      <div className="toolbar row">
        <SegmentedControl label="Need" options={NEEDS} value={need} onChange={(need) => setQuery({ need })} />
        <SegmentedControl {...SPAN_CONTROL} value={span} onChange={(last) => setQuery({ last })} />
      </div>
      <div className="card-grid">
        {agents.map((agent) => (
          <div key={agent.name} className="card chart-card">
            <NeedChart agent={agent} need={need} span={span} height={130}>
              <Link to={memberPath(agent.name)} className="name">
                <MemberLabel name={agent.name} />
              </Link>
            </NeedChart>
          </div>
        ))}
      </div>
    </>
  )
}

/** One agent, with a chart for each need. */
export function AgentNeedsCharts({ agent }: { agent: Member }) {
  const [span, setSpan] = useState<Span>("hour")
  return (
    <>
      <SegmentedControl {...SPAN_CONTROL} value={span} onChange={setSpan} />
      <div className="chart-grid">
        {NEEDS.map((need) => (
          <NeedChart key={need} agent={agent} need={need} span={span} height={100}>
            {humanize(need)}
          </NeedChart>
        ))}
      </div>
    </>
  )
}

interface Props {
  agent: Member
  need: keyof Needs
  span: Span
  height: number
  children: ReactNode
}

function NeedChart({ agent: { name, needs }, need, span, height, children }: Props) {
  const [hovered, setHovered] = useState<number | null>(null)
  // Refetching fifty charts after every event is too costly, so the key changes only with this agent's own needs.
  const { data } = useQuery({
    queryKey: ["pastNeeds", name, span, Object.values(needs ?? {}).map(percent)],
    queryFn: () => call("pastNeeds", { name, last: SPANS[span] }),
    placeholderData: keepPreviousData,
    refetchInterval: MINUTE,
    gcTime: 0,
    meta: { isLive: false },
  })
  const points = useMemo(
    () => data?.points.map(({ at, needs }): Point => [Date.parse(at), needs[need]]) ?? [],
    [data, need],
  )
  const now = needs?.[need] ?? 1
  const lowest = points.reduce((least, [, value]) => Math.min(least, value), now)
  return (
    <figure>
      <figcaption className="row">
        <span className="grow truncate">{children}</span>
        <span className="numeric">{percent(hovered ?? now)}</span>
      </figcaption>
      <div
        role="img"
        aria-label={`${name}'s ${need} in the last ${span}: now ${percent(now)}, at its lowest ${percent(lowest)}`}
      >
        <LineChart points={points} span={SPANS[span]} height={height} onHover={setHovered} />
      </div>
    </figure>
  )
}
