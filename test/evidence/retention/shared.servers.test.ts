import { Readable } from "node:stream"
import { gunzipSync } from "node:zlib"
import { Effect } from "effect"
import { expect, it } from "vitest"
import { unpackArchive } from "../../../src/evidence/bundle/archive.ts"
import { expireSets } from "../../../src/evidence/retention/expire.ts"
import { scanStore } from "../../../src/evidence/retention/scan.ts"
import { isTombstone } from "../../../src/kernel/model/fixture.ts"
import { fixtureAt, freezeSet, readSet } from "../../support/fixture-sets.ts"
import { useMinio } from "../../support/minio.ts"
import { scratchFolder } from "../../support/project.ts"
import { ANN, BOB, CARD, desk, filesHolding } from "./desk.ts"

const minio = useMinio()

/** Two workspaces on one bucket that keeps versions. */
async function fleet(config = {}) {
  const s3 = await minio.bucket({ versioned: true })
  const machine = () => desk({ store: { s3 }, ...config })
  /** The keys of which any version holds `text`. */
  const holding = async (text: string) => {
    const keys = []
    for (const { key, bytes } of await minio.contents(s3.bucket)) {
      const holds = key.endsWith(".tar.zst")
        ? filesHolding(await unpackArchive(Readable.from([bytes]), scratchFolder()), text).length > 0
        : (key.endsWith(".gz") ? gunzipSync(bytes) : bytes).includes(text)
      if (holds) keys.push(key)
    }
    return keys
  }
  const leaveAnswers = (Body: string) => minio.client.putObject({ Bucket: s3.bucket, Key: "runs/killed/0", Body })
  return { leaveAnswers, one: machine(), other: machine(), holding }
}

it("erases from the bucket on two machines at once, and never sends the vault there", async () => {
  const { one, other, holding, leaveAnswers } = await fleet()
  const bundle = await one.bundle(await one.record())
  const tokens = [await one.tokenOf(ANN), await one.tokenOf(BOB)]
  expect(await holding(tokens[0])).toHaveLength(2)
  expect((await holding("")).filter((key) => !/^(fixtures\/shop\/items|bundles)\//.test(key))).toEqual([])
  expect(await holding(ANN)).toEqual([])

  await leaveAnswers(tokens[0])
  await Promise.all([one.erase(ANN), other.erase(BOB)])
  expect([...(await holding(tokens[0])), ...(await holding(tokens[1]))]).toEqual([])
  expect((await other.run(readSet())).map(isTombstone)).toEqual([true, true, false])
  expect(bundle).toMatch(/^s3:/)
  expect((await one.audit(bundle)).result).not.toBe("holds")
})

it("expires sets and bundles in the bucket", async () => {
  const { one, other, holding, leaveAnswers } = await fleet({ retention: { PII: 1e-9 } })
  const bundle = await one.bundle(await one.record())
  await leaveAnswers("acct-1007")
  expect(await other.run(expireSets)).toMatchObject({ sets: [{ count: 3 }], bundles: [bundle] })
  expect(await holding("acct-1007")).toEqual([])
  expect(await one.run(Effect.flip(readSet()))).toMatchObject({ _tag: "FixtureErased" })
  await one.run(expireSets)
  expect(await one.vault()).toEqual([])
})

it("takes a leaking set out of the bucket, into the scanning machine's quarantine", async () => {
  const { one, other, holding } = await fleet()
  await one.run(freezeSet([[fixtureAt("/", `{"note":"${CARD}"}`)]]))
  expect((await other.run(scanStore)).leaks).toHaveLength(1)
  expect(await holding(CARD)).toEqual([])
  expect(other.holding(CARD)).toHaveLength(1)
})
