import { createPublicKey, generateKeyPairSync, hash, type KeyObject } from "node:crypto"

/** An Ed25519 public key. */
export interface PublicKey {
  /** Its OpenSSH fingerprint. cosign skips a signature whose `keyid` is anything else. */
  readonly id: string
  readonly publicKey: KeyObject
}

export interface SigningKey extends PublicKey {
  readonly privateKey: KeyObject
}

const SSH_PREFIX = Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20", "latin1")

export const asPublicKey = (publicKey: KeyObject): PublicKey => {
  if (publicKey.asymmetricKeyType !== "ed25519") throw new Error(`it is of type ${publicKey.asymmetricKeyType}`)
  const raw = Buffer.from(publicKey.export({ format: "jwk" }).x!, "base64url")
  return { id: `SHA256:${hash("sha256", Buffer.concat([SSH_PREFIX, raw]), "base64").replace(/=+$/, "")}`, publicKey }
}

export const asSigningKey = (privateKey: KeyObject): SigningKey => ({
  ...asPublicKey(createPublicKey(privateKey)),
  privateKey,
})

export const generateSigningKey = (): SigningKey => asSigningKey(generateKeyPairSync("ed25519").privateKey)

export const publicPem = (key: PublicKey): string => key.publicKey.export({ type: "spki", format: "pem" }).toString()

export const privatePem = (key: SigningKey): string =>
  key.privateKey.export({ type: "pkcs8", format: "pem" }).toString()
