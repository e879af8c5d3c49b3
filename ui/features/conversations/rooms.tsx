import { type FormEvent, type ReactNode, useEffect, useState } from "react"
import { counted } from "../../../src/core/text.js"
import { useActiveMembers, useOverview } from "../../api/overview.js"
import { useAction, useHub } from "../../api/queries.js"
import type { RoomView } from "../../api/types.js"
import { Person } from "../../components/avatar.js"
import { Dialog } from "../../components/dialog.js"
import { Problem } from "../../components/feedback.js"
import { Icon, IconButton } from "../../components/icon.js"
import { go, PlaceLink, roomPath, useAddress } from "../../lib/router.js"
import { recall, remember } from "../../lib/storage.js"

const EVERYONES = ["general", "coordination"]

export function Rooms(): ReactNode {
  const { rooms = [] } = useHub("rooms", {}).data ?? {}
  const [isAdding, setIsAdding] = useState(false)
  return (
    <>
      <div className="rooms-heading row">
        <h2 className="label grow">Rooms</h2>
        <IconButton icon="plus" label="Create a room" onClick={() => setIsAdding(true)} />
      </div>
      {rooms.map((room) => (
        <RoomLink key={room.name} room={room} />
      ))}
      {isAdding && <NewRoom onClose={() => setIsAdding(false)} />}
    </>
  )
}

/** The hub doesn't track who has read a room, so this browser does. */
function RoomLink({ room: { name, lastPost } }: { room: RoomView }): ReactNode {
  const [, kind, current] = useAddress().parts
  const isOpen = kind === "room" && current === name
  useEffect(() => {
    if (isOpen) remember("localStorage", `seen ${name}`, lastPost)
  }, [isOpen, name, lastPost])
  const hasNews = !isOpen && (lastPost ?? "") > recall("localStorage", `seen ${name}`, "")
  return (
    <PlaceLink to={roomPath(name)} className="place">
      <Icon name="hash" />
      <span className="grow clip">{name}</span>
      {hasNews && <span className="news-dot" role="img" aria-label="has new posts" />}
    </PlaceLink>
  )
}

function NewRoom({ onClose }: { onClose(): void }): ReactNode {
  const { run, error } = useAction()
  const { me } = useOverview()
  const others = useActiveMembers().filter(({ name }) => name !== me)

  async function create(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    const room = await run("createRoom", {
      name: String(form.get("room")),
      members: form.getAll("members").map(String),
    })
    if (!room) return
    onClose()
    go(roomPath(room.name))
  }

  return (
    <Dialog title="Create a room" onClose={onClose}>
      <form className="form" onSubmit={create}>
        <label>
          Name
          <input name="room" required autoComplete="off" data-first />
        </label>
        <div className="checklist">
          {others.map(({ name }) => (
            <label key={name}>
              <input type="checkbox" name="members" value={name} />
              <Person name={name} />
            </label>
          ))}
        </div>
        <Problem error={error} />
        <button type="submit" className="button primary">
          Create
        </button>
      </form>
    </Dialog>
  )
}

export function RoomMembers({ name }: { name: string }): ReactNode {
  const room = useHub("rooms", {}).data?.rooms.find((one) => one.name === name)
  const everyone = useActiveMembers()
  const { run, error } = useAction()
  const [isOpen, setIsOpen] = useState(false)
  if (!room) return null
  if (EVERYONES.includes(name)) return <span className="muted clip">Everyone is here</span>
  return (
    <div className="view-actions">
      <button type="button" className="button" onClick={() => setIsOpen(true)}>
        {counted(room.members.length, "member")}
      </button>
      {isOpen && (
        <Dialog title={`Who is in #${name}`} onClose={() => setIsOpen(false)}>
          <div className="checklist">
            {everyone.map((member) => (
              <label key={member.name}>
                <input
                  type="checkbox"
                  checked={room.members.includes(member.name)}
                  onChange={({ target }) =>
                    run(target.checked ? "joinRoom" : "leaveRoom", { name, members: [member.name] })
                  }
                />
                <Person name={member.name} />
              </label>
            ))}
          </div>
          <Problem error={error} />
        </Dialog>
      )}
    </div>
  )
}
