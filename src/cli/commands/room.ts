import type { Command } from "commander"
import type { RoomView } from "../../contract/routing.js"
import { formatAge } from "../../core/duration.js"
import { listed } from "../../core/text.js"
import { setAction, subcommand } from "../helpers/command.js"
import { style } from "../helpers/terminal.js"
import { table } from "../views/table.js"

export function addRoomCommands(earshot: Command): void {
  const room = earshot
    .command("room")
    .description("list, create, join or leave rooms; send posts to one, and history reads it")
    .usage("<command>")
  setAction(subcommand(room, "list", "the rooms, and who is in each"), (cli) =>
    cli.callAndShow("rooms", {}, ({ rooms }) => viewRooms(rooms)),
  )

  const changes = {
    create: "create a room, with you and these members in it",
    join: "join a room, or add these members to it",
    leave: "leave a room, or take these members out of it",
  }
  for (const verb of ["create", "join", "leave"] as const) {
    const command = subcommand(room, `${verb} <room> [members...]`, changes[verb])
    setAction<[string, string[]]>(command, (cli, [name, members]) =>
      cli.callAndShow(`${verb}Room`, { name, members }, (changed) => viewRooms([changed])),
    )
  }
}

function viewRooms(rooms: readonly RoomView[]): string {
  const rows = rooms.map(({ name, members, lastPost }) => [
    style.bold(name),
    listed(members, "and", 6) || "nobody",
    style.dim(lastPost ? `last post ${formatAge(lastPost, Date.now())}` : ""),
  ])
  return table(rows).join("\n")
}
