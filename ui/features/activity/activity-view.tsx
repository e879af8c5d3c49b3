import "./activity.css"
import type { ReactNode } from "react"
import { ViewHeader } from "../../components/layout.js"
import { useAddress } from "../../lib/router.js"
import { Log } from "./event-log.js"
import { Filters } from "./filters.js"
import { Wakes } from "./wake-stats.js"

export function Activity(): ReactNode {
  const { parts, query } = useAddress()
  const isLog = parts[1] !== "wakes"
  return (
    <>
      <ViewHeader
        title="Activity"
        tabs={[
          ["/activity", "Log"],
          ["/activity/wakes", "Wakes"],
        ]}
      />
      {isLog && <Filters query={query} />}
      {isLog ? <Log key={String(query)} query={query} /> : <Wakes />}
    </>
  )
}
