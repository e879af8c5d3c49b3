import { useEffect, useRef, useState } from "react"
import { useMember } from "../../api/overview.js"
import { useHubMutation, useHubQuery } from "../../api/queries.js"
import { Button } from "../../components/button.js"
import { Icon } from "../../components/icon.js"
import { Tabs } from "../../components/layout.js"
import { Link, navigate } from "../../lib/router.js"
import { fetchUnreadIds } from "../messages/mark-read.js"
import { MemberState } from "../team/member-state.js"
import { RoomMembers } from "./rooms.js"
import type { ConversationConfig } from "./routes.js"

const SEARCH_DEBOUNCE = 200

export function ConversationHeader({ config }: { config: ConversationConfig }) {
  const { title, subtitle, tabs, words } = config
  const member = useMember(config.member ?? "")
  return (
    <header className="view-header row">
      <Link to="/conversations" className="icon-button mobile-only" aria-label="All conversations">
        <Icon name="back" />
      </Link>
      <h1 className="truncate">{title}</h1>
      {member && !member.human && <MemberState member={member} />}
      {tabs && <Tabs label={title} tabs={tabs} />}
      {subtitle && <span className="muted small truncate desktop-only">{subtitle}</span>}
      {words !== undefined && <SearchField words={words} />}
      {(config.member !== undefined || config.to === null) && <MarkAllRead from={config.member} />}
      {config.latestPath ? (
        <Link to={config.latestPath} className="view-actions button">
          Go to the latest
        </Link>
      ) : (
        config.room && <RoomMembers name={config.room} />
      )}
    </header>
  )
}

function MarkAllRead({ from }: { from: string | undefined }) {
  const { mutate } = useHubMutation()
  const hasUnread = useHubQuery("conversations", {}).data?.partners.some(
    ({ name, unread }) => unread && name === (from ?? name),
  )
  const ack = (ids: string[]) => mutate("ack", { ids })
  const markRead = () => fetchUnreadIds(from).then(ack, () => {})
  return <div className="view-actions row">{hasUnread && <Button onClick={markRead}>Mark all as read</Button>}</div>
}

function SearchField({ words }: { words: string }) {
  const [typed, setTyped] = useState(words)
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => input.current?.focus(), [])
  useEffect(() => {
    const search = () =>
      navigate(`/conversations/search${typed && `?${new URLSearchParams({ q: typed })}`}`, { replace: true })
    const timer = setTimeout(search, SEARCH_DEBOUNCE)
    return () => clearTimeout(timer)
  }, [typed])
  return (
    <input
      ref={input}
      type="search"
      className="search-field"
      aria-label="Search"
      placeholder="Words from any message"
      data-hotkey="/"
      value={typed}
      onChange={({ target }) => setTyped(target.value)}
    />
  )
}
