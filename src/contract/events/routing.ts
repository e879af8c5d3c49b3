import { eventType } from "../event.js"

export const roomCreated = eventType<{ room: string }>("room.created")
export const roomJoined = eventType<{ room: string; members: string[] }>("room.joined")
export const roomLeft = eventType<{ room: string; members: string[] }>("room.left")
export const routeDecided = eventType<{ mode: string; responders: string[] }>("route.decided")
export const routeOffered = eventType<{ to: string[] }>("route.offered")
export const routeConsulting = eventType<{ model: string }>("route.consulting")
export const routeClaimed = eventType<{ action: string }>("route.claimed")
export const routeOverridden = eventType<{ responders: string[] }>("route.overridden")
