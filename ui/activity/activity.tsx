import "./activity.css"
import type { ReactNode } from "react"
import { ViewHeader } from "../parts/view.js"
import { useAddress } from "../shell/address.js"
import { Filters } from "./filters.js"
import { Log } from "./log.js"
import { Wakes } from "./wakes.js"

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
