import { type FormEvent, useEffect, useState } from "react"
import { counted } from "../../../src/core/text.js"
import { useActiveMembers, useOverview } from "../../api/overview.js"
import { useHubMutation, useHubQuery } from "../../api/queries.js"
import type { RoomView } from "../../api/types.js"
import { MemberLabel } from "../../components/avatar.js"
import { Button, IconButton } from "../../components/button.js"
import { Dialog } from "../../components/dialog.js"
import { ErrorAlert } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { NavLink, navigate, roomPath, useRoute } from "../../lib/router.js"
import { readStorage, writeStorage } from "../../lib/storage.js"

/** Every member is always in these rooms. */
const DEFAULT_ROOMS = ["general", "coordination"]

export function RoomList() {
  const { rooms = [] } = useHubQuery("rooms", {}).data ?? {}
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
      {isAdding && <NewRoomDialog onClose={() => setIsAdding(false)} />}
    </>
  )
}

/** The hub doesn't track who has read a room, so the browser stores the last post that it has shown. */
function RoomLink({ room: { name, lastPost } }: { room: RoomView }) {
  const [, kind, current] = useRoute().segments
  const isOpen = kind === "room" && current === name
  useEffect(() => {
    if (isOpen) writeStorage("localStorage", `seen ${name}`, lastPost)
  }, [isOpen, name, lastPost])
  const hasUnseen = !isOpen && (lastPost ?? "") > readStorage("localStorage", `seen ${name}`, "")
  return (
    <NavLink to={roomPath(name)}>
      <Icon name="hash" />
      <span className="grow truncate">{name}</span>
      {hasUnseen && <span className="unseen-dot" role="img" aria-label="has new posts" />}
    </NavLink>
  )
}

function NewRoomDialog({ onClose }: { onClose(): void }) {
  const { mutate, error } = useHubMutation()
  const { me } = useOverview()
  const others = useActiveMembers().filter(({ name }) => name !== me)

  async function create(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    const members = form.getAll("members").map(String)
    const room = await mutate("createRoom", { name: String(form.get("room")), members })
    if (!room) return
    onClose()
    navigate(roomPath(room.name))
  }

  return (
    <Dialog title="Create a room" onClose={onClose}>
      <form className="form" onSubmit={create}>
        <label>
          Name
          <input name="room" required autoComplete="off" data-autofocus />
        </label>
        <div className="checklist">
          {others.map(({ name }) => (
            <label key={name}>
              <input type="checkbox" name="members" value={name} />
              <MemberLabel name={name} />
            </label>
          ))}
        </div>
        <ErrorAlert error={error} />
        <Button type="submit" variant="primary">
          Create
        </Button>
      </form>
    </Dialog>
  )
}

export function RoomMembers({ name }: { name: string }) {
  const room = useHubQuery("rooms", {}).data?.rooms.find((room) => room.name === name)
  const everyone = useActiveMembers()
  const { mutate, error } = useHubMutation()
  const [isOpen, setIsOpen] = useState(false)
  const setMembership = (member: string, isIn: boolean) =>
    mutate(isIn ? "joinRoom" : "leaveRoom", { name, members: [member] })
  if (!room) return null
  if (DEFAULT_ROOMS.includes(name)) return <span className="muted small truncate">Everyone is here</span>
  return (
    <div className="view-actions row">
      <Button onClick={() => setIsOpen(true)}>{counted(room.members.length, "member")}</Button>
      {isOpen && (
        <Dialog title={`Who is in #${name}`} onClose={() => setIsOpen(false)}>
          <div className="checklist">
            {everyone.map((member) => (
              <label key={member.name}>
                <input
                  type="checkbox"
                  checked={room.members.includes(member.name)}
                  onChange={({ target }) => setMembership(member.name, target.checked)}
                />
                <MemberLabel name={member.name} />
              </label>
            ))}
          </div>
          <ErrorAlert error={error} />
        </Dialog>
      )}
    </div>
  )
}
