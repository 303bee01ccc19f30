import { createCipheriv, createDecipheriv, type KeyObject, randomBytes } from "node:crypto"
import type { RawRequest, RawResponse, Sealed } from "../../kernel/model/raw.ts"
import type { VaultEntries } from "../../kernel/services/vault.ts"

// A page is a line of text that names the format and the key, then frames: a length, a nonce, AES-256-GCM text, a tag.

export const FORMAT = 1
const HEADING = /^parity-harness vault (\d+) (\S+)\n/
const LONGEST_HEADING = 64
const [LENGTH, NONCE, TAG] = [4, 12, 16]

export const heading = (keyId: string): Buffer => Buffer.from(`parity-harness vault ${FORMAT} ${keyId}\n`)

export interface Layout {
  readonly format: number
  readonly keyId: string
  /** Each frame that is all there. */
  readonly frames: ReadonlyArray<Buffer>
  /** Where the last of them ends. A crash may have left part of another after it. */
  readonly end: number
}

/** Undefined for a page that was torn before its first line ended. */
export const layoutOf = (page: Buffer): Layout | undefined => {
  const [line, format, keyId] = HEADING.exec(page.toString("latin1", 0, LONGEST_HEADING)) ?? []
  if (line === undefined) return undefined
  const frames: Array<Buffer> = []
  let end = line.length
  while (end + LENGTH <= page.length) {
    const size = page.readUInt32BE(end)
    if (size < NONCE + TAG || end + LENGTH + size > page.length) break
    frames.push(page.subarray(end, (end += LENGTH + size)))
  }
  return { format: Number(format), keyId: keyId!, frames, end }
}

type Stored<Message> = Omit<Message, "body"> & { readonly body: string }
type Line = readonly [string, Stored<RawRequest>, ReadonlyArray<Stored<RawResponse>>, ReadonlyArray<[string, string]>]

const stored = <Message extends { readonly body: Buffer }>(message: Message): Stored<Message> => ({
  ...message,
  body: message.body.toString("base64"),
})

const restored = <Message extends { readonly body: string }>(
  message: Message,
): Omit<Message, "body"> & { readonly body: Buffer } => ({ ...message, body: Buffer.from(message.body, "base64") })

/** `name` is authenticated with the frame, so that no page can stand in for another. */
export const sealFrame = (key: KeyObject, name: string, entries: VaultEntries): Buffer => {
  const lines = [...entries].map(([id, { request, answers, secrets }]) => {
    const line: Line = [id, stored(request), answers.map(stored), [...secrets]]
    return Buffer.from(`${JSON.stringify(line)}\n`)
  })
  const nonce = randomBytes(NONCE)
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(name))
  const text = cipher.update(Buffer.concat(lines))
  const frame = Buffer.concat([Buffer.alloc(LENGTH), nonce, text, cipher.final(), cipher.getAuthTag()])
  frame.writeUInt32BE(frame.length - LENGTH)
  return frame
}

/** Undefined for a frame that is not as it was sealed. */
export const openFrame = (key: KeyObject, name: string, frame: Buffer): Array<[string, Sealed]> | undefined => {
  const sealed = frame.subarray(LENGTH)
  const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, NONCE), { authTagLength: TAG })
  const text = decipher.setAAD(Buffer.from(name)).setAuthTag(sealed.subarray(-TAG)).update(sealed.subarray(NONCE, -TAG))
  try {
    decipher.final()
  } catch {
    return undefined
  }
  const entries: Array<[string, Sealed]> = []
  for (let at = 0; at < text.length;) {
    const end = text.indexOf(0x0a, at)
    const [id, request, answers, secrets] = JSON.parse(text.toString("utf8", at, end)) as Line
    entries.push([id, { request: restored(request), answers: answers.map(restored), secrets: new Map(secrets) }])
    at = end + 1
  }
  return entries
}
