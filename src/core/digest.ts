import { hash, randomBytes } from "node:crypto"

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content, "hex")
}

export function randomSecret(bytes = 16): string {
  return randomBytes(bytes).toString("base64url")
}

const SALT_BYTES = 16
let [pool, used] = [Buffer.alloc(0), 0]

/** Takes its bytes from a pool, since every message needs a salt and `randomBytes` costs as much as storing a row. */
export function randomSalt(): string {
  if (used === pool.length) [pool, used] = [randomBytes(SALT_BYTES * 256), 0]
  used += SALT_BYTES
  return pool.toString("base64url", used - SALT_BYTES, used)
}
