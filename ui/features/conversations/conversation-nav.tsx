import { useRef } from "react"
import { useOverview } from "../../api/overview.js"
import { useHubQuery } from "../../api/queries.js"
import { Avatar } from "../../components/avatar.js"
import { CountBadge } from "../../components/badge.js"
import { Icon } from "../../components/icon.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { directPath, NavLink, useRoute } from "../../lib/router.js"
import { RoomList } from "./rooms.js"

export function ConversationNav() {
  const [, kind = "all", current] = useRoute().segments
  const { partners = [] } = useHubQuery("conversations", {}).data ?? {}
  const byRecency = partners.toSorted((a, b) => (b.lastAt ?? "").localeCompare(a.lastAt ?? ""))
  const retired = new Set(useOverview().members.flatMap(({ name, state }) => (state === "retired" ? name : [])))
  const past = byRecency.filter(({ name }) => retired.has(name))
  const nav = useRef<HTMLElement>(null)
  const { rows } = useSteadyList(
    nav,
    byRecency.filter(({ name }) => !retired.has(name)),
    ({ name }) => name,
  )
  const link = ({ name, unread }: (typeof partners)[number]) => (
    <NavLink key={name} to={directPath(name)} isCurrent={(kind === "with" || kind === "of") && name === current}>
      <Avatar name={name} size="small" />
      <span className="grow truncate">{name}</span>
      <CountBadge count={unread} />
    </NavLink>
  )
  return (
    <nav ref={nav} className="conversation-nav" aria-label="Conversations">
      <header className="view-header row mobile-only">
        <h1>Conversations</h1>
      </header>
      <NavLink to="/conversations/search">
        <Icon name="search" />
        <span className="grow">Search</span>
        <span className="kbd" aria-hidden="true">
          /
        </span>
      </NavLink>
      <NavLink to="/conversations/all" isCurrent={kind === "all"}>
        <Icon name="talk" />
        Everything
      </NavLink>
      <NavLink to="/conversations/reports">
        <Icon name="file" />
        Reports
      </NavLink>
      <NavLink to="/conversations/digest">
        <Icon name="route" />
        Digest
      </NavLink>
      <RoomList />
      {rows.length > 0 && <h2 className="label">Direct</h2>}
      {rows.map(({ item }) => link(item))}
      {past.length > 0 && <h2 className="label">Retired</h2>}
      {past.map(link)}
    </nav>
  )
}
