import { Effect } from "effect"
import { generateKeyPairSync } from "node:crypto"
import fs from "node:fs"
import path from "node:path"
import { afterEach, expect, test, vi } from "vitest"
import { generateSigningKey, privatePem, publicPem } from "../../../src/evidence/signing/key.ts"
import { readPublicKey, signingKey, trustedKeys } from "../../../src/evidence/signing/keyring.ts"
import { evidenceDesk } from "../../support/bundles.ts"

afterEach(() => void vi.unstubAllEnvs())

const ids = Effect.map(trustedKeys, (keys) => new Set(keys.map(({ id }) => id)))

test("first uses that race make one private key", async () => {
  const { run, publicKey } = evidenceDesk()
  const keys = await Promise.all(Array.from({ length: 8 }, () => run(signingKey)))
  expect(new Set(keys.map(({ id }) => id)).size).toBe(1)
  expect(fs.readFileSync(publicKey, "utf8")).toBe(publicPem(keys[0]!))
  expect(fs.readdirSync(path.dirname(publicKey))).toEqual(["signing.key", "signing.pub"])
  expect(fs.statSync(publicKey.replace(".pub", ".key")).mode & 0o777).toBe(0o600)
})

test.each([
  ["as it is", (pem: string) => pem],
  ["on one line", (pem: string) => pem.replaceAll("\n", "\\n")],
  ["from Windows", (pem: string) => `\uFEFF${pem.replaceAll("\n", "\r\n")}`],
])("a key in the environment, %s, signs and is never written", async (_, spell) => {
  const key = generateSigningKey()
  vi.stubEnv("HARNESS_SIGNING_KEY", spell(privatePem(key)))
  const { run, publicKey } = evidenceDesk()
  expect((await run(signingKey)).id).toBe(key.id)
  expect(fs.readdirSync(path.dirname(publicKey))).toEqual(["signing.pub"])
})

test.each([
  "hunter2",
  String(generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" })),
])("any other key is refused without being shown", async (text) => {
  vi.stubEnv("HARNESS_SIGNING_KEY", text)
  const { message } = await evidenceDesk().run(Effect.flip(signingKey))
  expect(message).toMatch(/HARNESS_SIGNING_KEY is not an Ed25519 private key[^]*openssl genpkey/)
  expect(message).not.toContain(text)
})

test("the configured keys are trusted, and the workspace's own once it exists", async () => {
  const colleague = generateSigningKey()
  const { root, run } = evidenceDesk({ trustedKeys: ["ci.pub"] })
  fs.writeFileSync(path.join(root, "ci.pub"), publicPem(colleague))
  expect(await run(ids)).toEqual(new Set([colleague.id]))
  const own = await run(signingKey)
  expect(await run(ids)).toEqual(new Set([colleague.id, own.id]))
})

test("a public key that cannot be read is named", async () => {
  expect((await Effect.runPromise(Effect.flip(readPublicKey("absent.pub")))).message).toContain("absent.pub")
})
