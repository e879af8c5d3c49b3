import "./activity.css"
import { ViewHeader } from "../../components/layout.js"
import { useRoute } from "../../lib/router.js"
import { EventLog } from "./event-log.js"
import { EventFilters } from "./filters.js"
import { WakeStats } from "./wake-stats.js"

export function ActivityView() {
  const { segments, query } = useRoute()
  const isLog = segments[1] !== "wakes"
  return (
    <>
      <ViewHeader
        title="Activity"
        tabs={[
          ["/activity", "Log"],
          ["/activity/wakes", "Wakes"],
        ]}
      />
      {isLog && <EventFilters query={query} />}
      {isLog ? <EventLog key={String(query)} query={query} /> : <WakeStats />}
    </>
  )
}
