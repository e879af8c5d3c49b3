import "./app.css"
import { keepPreviousData, useQuery } from "@tanstack/react-query"
import { type ReactNode, useEffect, useState } from "react"
import { SECOND } from "../../src/core/duration.js"
import { MAX_PAGE_SIZE, PAGE_SIZE } from "../../src/core/limits.js"
import { call, connection } from "../api/client.js"
import { isOutdated } from "../api/live-updates.js"
import { OverviewContext } from "../api/overview.js"
import type { Overview } from "../api/types.js"
import { Boundary } from "../components/error-boundary.js"
import { Empty, Problem } from "../components/feedback.js"
import { Activity } from "../features/activity/activity-view.js"
import { Conversations } from "../features/conversations/conversations-view.js"
import { NeedsYou } from "../features/needs-you/needs-you-view.js"
import { Tasks } from "../features/tasks/tasks-view.js"
import { Team } from "../features/team/team-view.js"
import { go, useAddress } from "../lib/router.js"
import { useStore } from "../lib/store.js"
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
