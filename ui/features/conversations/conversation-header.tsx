import { type ReactNode, useEffect, useRef, useState } from "react"
import { useMember } from "../../api/overview.js"
import { useAction, useHub } from "../../api/queries.js"
import { Icon } from "../../components/icon.js"
import { Tabs } from "../../components/layout.js"
import { go, Link } from "../../lib/router.js"
import { unreadFrom } from "../messages/mark-read.js"
import { State } from "../team/member-state.js"
import { RoomMembers } from "./rooms.js"
import type { Source } from "./routes.js"

const TYPING_PAUSE = 200

export function ConversationHeader({ source }: { source: Source }): ReactNode {
  const { title, note, tabs, words } = source
  const member = useMember(source.member ?? "")
  return (
    <header className="view-header">
      <Link to="/conversations" className="icon-button phone-only" aria-label="All conversations">
        <Icon name="back" />
      </Link>
      <h1 className="clip">{title}</h1>
      {member && !member.human && <State member={member} />}
      {tabs && <Tabs label={title} tabs={tabs} />}
      {note && <span className="muted clip wide-only">{note}</span>}
      {words !== undefined && <SearchField words={words} />}
      {(source.member !== undefined || source.to === null) && <MarkRead from={source.member} />}
      {source.room && <RoomMembers name={source.room} />}
    </header>
  )
}

function MarkRead({ from }: { from: string | undefined }): ReactNode {
  const { run } = useAction()
  const hasUnread = useHub("conversations", {}).data?.partners.some(
    ({ name, unread }) => unread && name === (from ?? name),
  )
  const markRead = () =>
    unreadFrom(from).then(
      (ids) => run("ack", { ids }),
      () => {},
    )
  return (
    <div className="view-actions">
      {hasUnread && (
        <button type="button" className="button" onClick={markRead}>
          Mark all as read
        </button>
      )}
    </div>
  )
}

function SearchField({ words }: { words: string }): ReactNode {
  const [typed, setTyped] = useState(words)
  const field = useRef<HTMLInputElement>(null)
  useEffect(() => field.current?.focus(), [])
  useEffect(() => {
    const search = () =>
      go(`/conversations/search${typed && `?${new URLSearchParams({ q: typed })}`}`, { replace: true })
    const timer = setTimeout(search, TYPING_PAUSE)
    return () => clearTimeout(timer)
  }, [typed])
  return (
    <input
      ref={field}
      type="search"
      className="search-field"
      aria-label="Search"
      placeholder="Words from any message"
      data-key="/"
      value={typed}
      onChange={({ target }) => setTyped(target.value)}
    />
  )
}
