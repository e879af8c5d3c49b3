import "./app.css"
import { keepPreviousData } from "@tanstack/react-query"
import { useEffect, useState } from "react"
import { SECOND } from "../../src/core/duration.js"
import { MAX_PAGE_SIZE, PAGE_SIZE } from "../../src/core/limits.js"
import { connectionStore, isOutage } from "../api/client.js"
import { outdatedStore } from "../api/live-updates.js"
import { OverviewContext } from "../api/overview.js"
import { unseenFailureStore, useHubQuery } from "../api/queries.js"
import type { Overview } from "../api/types.js"
import { Button, IconButton } from "../components/button.js"
import { ErrorBoundary } from "../components/error-boundary.js"
import { EmptyState, ErrorAlert, NotFound } from "../components/feedback.js"
import { ActivityView } from "../features/activity/activity-view.js"
import { ConversationsView } from "../features/conversations/conversations-view.js"
import { NeedsYouView } from "../features/needs-you/needs-you-view.js"
import { TasksView } from "../features/tasks/tasks-view.js"
import { TeamView } from "../features/team/team-view.js"
import { navigate, useRoute } from "../lib/router.js"
import { useStore } from "../lib/store.js"
import { rememberPath, returnToPath } from "./return-path.js"
import { Sidebar } from "./sidebar.js"
import { Toasts } from "./toasts.js"
import { viewAt } from "./views.js"

// Going idle and an agent's reports about itself log no event, so live updates alone would miss them.
const OVERVIEW_POLL_INTERVAL = 3 * SECOND

export function App() {
  const connection = useStore(connectionStore)
  const { segments, query } = useRoute()
  const [limit, setLimit] = useState(PAGE_SIZE)
  const { data: overview, error } = useHubQuery(
    "overview",
    { limit },
    { placeholderData: keepPreviousData, refetchInterval: connection === "live" && OVERVIEW_POLL_INTERVAL },
  )
  const isSignedOut = connection === "signed_out"
  const view = viewAt(segments[0])
  // The hub redirects here with `?link` when a sign-in link is used up or has expired.
  const isLinkInvalid = query.has("link")

  useEffect(() => {
    const shown = isSignedOut ? undefined : overview
    document.title = shown ? documentTitle(shown, connection === "offline" ? "Offline" : view.title) : "earshot"
    if (shown && isLinkInvalid) navigate("/", { replace: true })
  }, [overview, view, connection, isSignedOut, isLinkInvalid])

  const isSignedIn = !isSignedOut && overview !== undefined
  useEffect(() => {
    if (isSignedOut) rememberPath()
    else if (isSignedIn) returnToPath()
  }, [isSignedOut, isSignedIn])

  if (isSignedOut) return <SignedOut isLinkInvalid={isLinkInvalid} />
  if (!overview) return <main className="splash">{error && <ErrorAlert error={error} />}</main>
  return (
    <OverviewContext value={overview}>
      <div className="app">
        <Button className="skip-link" onClick={() => document.querySelector("main")?.focus()}>
          Skip to the view
        </Button>
        <Sidebar current={view.segment} />
        <main tabIndex={-1}>
          <Banners isOffline={connection === "offline"} />
          <ErrorBoundary
            key={view.segment}
            fallback={<EmptyState title="This view has failed">Reload the page to try again.</EmptyState>}
          >
            {view.segment === "" && (
              <NeedsYouView onShowMore={() => setLimit(Math.min(MAX_PAGE_SIZE, limit + PAGE_SIZE))} />
            )}
            {view.segment === "team" && <TeamView />}
            {view.segment === "conversations" && <ConversationsView />}
            {view.segment === "tasks" && <TasksView />}
            {view.segment === "activity" && <ActivityView />}
            {view.segment === null && <NotFound />}
          </ErrorBoundary>
        </main>
        <Toasts />
      </div>
    </OverviewContext>
  )
}

function documentTitle({ pendingCount, team }: Overview, view: string): string {
  return `${pendingCount > 0 ? `(${pendingCount}) ` : ""}${view} · ${team} · earshot`
}

function Banners({ isOffline }: { isOffline: boolean }) {
  const mustReload = useStore(outdatedStore) && !isOffline
  const failure = useStore(unseenFailureStore)
  return (
    <div role="status">
      {isOffline && (
        <p className="banner">
          <strong>Offline.</strong> This is how things last stood. The page catches up when the hub is back, and{" "}
          <code>earshot status</code> starts it.
        </p>
      )}
      {failure && (
        <p className="banner row">
          <span className="grow">
            <strong>What you last did {isOutage(failure) ? "may not have gone" : "didn't go"} through:</strong>{" "}
            {failure.message} Go back to try again.
          </span>
          <IconButton icon="close" label="Close this notice" onClick={() => unseenFailureStore.set(null)} />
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

function SignedOut({ isLinkInvalid }: { isLinkInvalid: boolean }) {
  const isElsewhere = !["127.0.0.1", "localhost", "[::1]"].includes(location.hostname)
  return (
    <main className="splash">
      <img src="/page/files/icon.svg" alt="" width={44} height={44} />
      <h1>{isLinkInvalid ? "This link has been used, or has expired" : "Sign in to earshot"}</h1>
      <p className="muted">
        Run this in your team's repository
        {isElsewhere ? ", and scan the code that it prints." : ". It opens the page, signed in."}
      </p>
      <code className="command">{isElsewhere ? "earshot ui --phone" : "earshot ui"}</code>
    </main>
  )
}
