import { keepPreviousData, useQuery } from "@tanstack/react-query"
import { type ReactNode, useMemo, useState } from "react"
import type { Needs } from "../../../src/contract/member.js"
import { DAY, HOUR, MINUTE } from "../../../src/core/duration.js"
import { percent } from "../../../src/core/text.js"
import { call } from "../../api/client.js"
import type { Member } from "../../api/types.js"
import { Person } from "../../components/avatar.js"
import { Choices } from "../../components/segmented-control.js"
import { inWords } from "../../lib/format.js"
import { go, Link, memberPath, useAddress } from "../../lib/router.js"
import { Plot, type Point } from "./line-chart.js"

const NEEDS = ["energy", "focus", "morale", "social", "knowledge", "patience"] as const satisfies (keyof Needs)[]
const SPANS = { hour: HOUR, day: DAY, week: 7 * DAY }
type Span = keyof typeof SPANS
const SPAN_NAMES = Object.keys(SPANS) as Span[]

/** One need, with a plot for each agent. */
export function TeamNeeds({ agents }: { agents: Member[] }): ReactNode {
  const { query } = useAddress()
  const need = NEEDS.find((one) => one === query.get("need")) ?? "energy"
  const span = SPAN_NAMES.find((one) => one === query.get("last")) ?? "hour"
  const show = (changed: object) =>
    go(`/team/needs?${new URLSearchParams({ need, last: span, ...changed })}`, { replace: true })
  return (
    <>
      <div className="toolbar">
        <Choices label="Need" words={NEEDS} chosen={need} onChoose={(need) => show({ need })} />
        <Choices label="How far back" words={SPAN_NAMES} chosen={span} onChoose={(last) => show({ last })} />
      </div>
      <div className="cards">
        {agents.map((agent) => (
          <div key={agent.name} className="card plot-card">
            <NeedPlot agent={agent} need={need} span={span} height={130}>
              <Link to={memberPath(agent.name)} className="name">
                <Person name={agent.name} />
              </Link>
            </NeedPlot>
          </div>
        ))}
      </div>
    </>
  )
}

/** One agent, with a plot for each need. */
export function AgentNeeds({ agent }: { agent: Member }): ReactNode {
  const [span, setSpan] = useState<Span>("hour")
  return (
    <>
      <Choices label="How far back" words={SPAN_NAMES} chosen={span} onChoose={setSpan} />
      <div className="plots">
        {NEEDS.map((need) => (
          <NeedPlot key={need} agent={agent} need={need} span={span} height={100}>
            {inWords(need)}
          </NeedPlot>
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

function NeedPlot({ agent: { name, needs }, need, span, height, children }: Props): ReactNode {
  const [pointed, setPointed] = useState<number | null>(null)
  // Fifty plots can't all be fetched at every event, so each waits until its own agent's needs have moved.
  const { data } = useQuery({
    queryKey: ["pastNeeds", name, span, Object.values(needs ?? {}).map(percent)],
    queryFn: () => call("pastNeeds", { name, last: SPANS[span] }),
    placeholderData: keepPreviousData,
    refetchInterval: MINUTE,
    gcTime: 0,
    meta: { isFixed: true },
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
        <span className="grow clip">{children}</span>
        <span className="figure">{percent(pointed ?? now)}</span>
      </figcaption>
      <div
        role="img"
        aria-label={`${name}'s ${need} in the last ${span}: now ${percent(now)}, at its lowest ${percent(lowest)}`}
      >
        <Plot points={points} span={SPANS[span]} height={height} onPoint={setPointed} />
      </div>
    </figure>
  )
}
