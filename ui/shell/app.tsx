import "./shell.css"
import { keepPreviousData, useQuery } from "@tanstack/react-query"
import { type ReactNode, useEffect, useState } from "react"
import { SECOND } from "../../src/core/duration.js"
import { MAX_PAGE_SIZE, PAGE_SIZE } from "../../src/core/limits.js"
import { Activity } from "../activity/activity.js"
import { Conversations } from "../conversations/conversations.js"
import { call, connection } from "../hub/call.js"
import { isOutdated } from "../hub/live.js"
import { OverviewContext } from "../hub/overview.js"
import type { Overview } from "../hub/types.js"
import { NeedsYou } from "../needs-you/needs-you.js"
import { Boundary } from "../parts/boundary.js"
import { Empty, Problem } from "../parts/notices.js"
import { useStore } from "../parts/store.js"
import { Tasks } from "../tasks/tasks.js"
import { Team } from "../team/team.js"
import { go, useAddress } from "./address.js"
import { Sidebar } from "./sidebar.js"
import { Toasts } from "./toasts.js"
import { VIEWS } from "./views.js"

// Going idle, and what an agent reports of itself, are too slight for the log.
const PRESENCE_EVERY = 3 * SECOND

export function App(): ReactNode {
  const state = useStore(connection)
  const { parts, query } = useAddress()
  const [limit, setLimit] = useState(PAGE_SIZE)
  const { data: overview, error } = useQuery({
    queryKey: ["overview", limit],
    queryFn: () => call("overview", { limit }),
    placeholderData: keepPreviousData,
    refetchInterval: state === "live" && PRESENCE_EVERY,
  })
  const isSignedOut = state === "signed_out"
  const view = VIEWS.find(({ part }) => part === parts[0]) ?? VIEWS[0]
  const isLinkSpent = query.has("link")

  useEffect(() => {
    const shown = isSignedOut ? undefined : overview
    document.title = shown ? titleFor(shown, state === "offline" ? "Offline" : view.title) : "earshot"
    if (shown && isLinkSpent) go("/", { replace: true })
  }, [overview, view, state, isSignedOut, isLinkSpent])

  if (isSignedOut) return <SignedOut isLinkSpent={isLinkSpent} />
  if (!overview) return <main className="alone">{error && <Problem error={error} />}</main>
  return (
    <OverviewContext value={overview}>
      <div className="shell">
        <button type="button" className="skip button" onClick={() => document.querySelector("main")?.focus()}>
          Skip to the view
        </button>
        <Sidebar current={view.part} />
        <main tabIndex={-1}>
          <Banner isOffline={state === "offline"} />
          <Boundary
            key={view.part}
            fallback={<Empty title="This view has failed">Reload the page to try again.</Empty>}
          >
            {view.part === "" && <NeedsYou showMore={() => setLimit(Math.min(MAX_PAGE_SIZE, limit + PAGE_SIZE))} />}
            {view.part === "team" && <Team />}
            {view.part === "conversations" && <Conversations />}
            {view.part === "tasks" && <Tasks />}
            {view.part === "activity" && <Activity />}
          </Boundary>
        </main>
        <Toasts />
      </div>
    </OverviewContext>
  )
}

function titleFor({ pendingCount, team }: Overview, view: string): string {
  return `${pendingCount > 0 ? `(${pendingCount}) ` : ""}${view} · ${team} · earshot`
}

function Banner({ isOffline }: { isOffline: boolean }): ReactNode {
  const mustReload = useStore(isOutdated) && !isOffline
  return (
    <div role="status">
      {isOffline && (
        <p className="banner">
          <strong>Offline.</strong> This is how things last stood. The page catches up when the hub is back, and{" "}
          <code>earshot status</code> starts it.
        </p>
      )}
      {mustReload && (
        <p className="banner">
          earshot has been updated. <a href={location.href}>Reload</a>
        </p>
      )}
    </div>
  )
}

function SignedOut({ isLinkSpent }: { isLinkSpent: boolean }): ReactNode {
  return (
    <main className="alone">
      <img src="/page/files/icon.svg" alt="" width={44} height={44} />
      <h1>{isLinkSpent ? "This link has been used, or has expired" : "Sign in to earshot"}</h1>
      <p className="muted">Run this in your team's repository. It opens the page, signed in.</p>
      <code className="command">earshot ui</code>
    </main>
  )
}
