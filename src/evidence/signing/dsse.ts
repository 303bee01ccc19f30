import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { sign, verify } from "node:crypto"
import { canonicalJson } from "../../kernel/model/hash.ts"
import type { PublicKey, SigningKey } from "./key.ts"

/** What an envelope turned out to hold. Under `unknown-signer` the content is only a claim. */
export type Opened<A> =
  | { readonly status: "trusted" | "unknown-signer"; readonly keyId: string; readonly content: A }
  | { readonly status: "altered"; readonly problem: string }

/** DSSE's pre-authentication encoding. Its lengths count bytes, not characters. */
export const preAuthEncoding = (payloadType: string, payload: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(payloadType)} ${payloadType} ${payload.length} `), payload])

const envelopeJson = (payloadType: string, payload: Buffer, keyid: string, signature: Buffer): string =>
  canonicalJson({
    payload: payload.toString("base64"),
    payloadType,
    signatures: [{ keyid, sig: signature.toString("base64") }],
  })

const parseEnvelope = Schema.decodeUnknownOption(
  Schema.parseJson(
    Schema.Struct({
      payload: Schema.String,
      signatures: Schema.Tuple(Schema.Struct({ keyid: Schema.String, sig: Schema.String })),
    }),
  ),
)

/** A DSSE envelope, as one line of canonical JSON. */
export const seal = (payloadType: string, payload: string, key: SigningKey): string => {
  const bytes = Buffer.from(payload)
  return envelopeJson(payloadType, bytes, key.id, sign(null, preAuthEncoding(payloadType, bytes), key.privateKey))
}

/** Opens what `seal` made. No signature covers an envelope's own spelling, so only the canonical one is accepted. */
export const unseal = (payloadType: string, envelope: string, trusted: ReadonlyArray<PublicKey>): Opened<string> => {
  const parsed = Option.getOrUndefined(parseEnvelope(envelope))
  if (parsed === undefined) return { status: "altered", problem: "it is not a DSSE envelope" }
  const [{ keyid, sig }] = parsed.signatures
  const payload = Buffer.from(parsed.payload, "base64")
  const signature = Buffer.from(sig, "base64")
  if (envelope !== envelopeJson(payloadType, payload, keyid, signature)) {
    return { status: "altered", problem: `it is not the canonical envelope of a ${payloadType} payload` }
  }
  const message = preAuthEncoding(payloadType, payload)
  const signer = trusted.find((key) => verify(null, message, key.publicKey, signature))
  if (signer === undefined && trusted.some((key) => key.id === keyid)) {
    return { status: "altered", problem: "its signature does not match its content" }
  }
  if (signer !== undefined && signer.id !== keyid) {
    return { status: "altered", problem: "it names another key than the one that signed it" }
  }
  return { status: signer === undefined ? "unknown-signer" : "trusted", keyId: keyid, content: payload.toString() }
}
