import { Effect } from "effect"
import fs from "node:fs"
import path from "node:path"
import { afterAll, beforeAll, expect, test, vi } from "vitest"
import { eraseFromBundle, quarantineBundle } from "../../../src/evidence/bundle/erasure.ts"
import { listBundles } from "../../../src/evidence/bundle/shelf.ts"
import { evidenceDesk, priced } from "../../support/bundles.ts"
import { startMinio } from "../../support/minio-server.ts"
import { Project } from "../../support/project.ts"
import { evidenceContract } from "./contract.ts"

let minio: Awaited<ReturnType<typeof startMinio>>

beforeAll(async () => {
  minio = await startMinio()
  for (const [name, value] of Object.entries(minio.env)) vi.stubEnv(name, value)
})
afterAll(() => minio?.stop())

async function published() {
  const s3 = await minio.bucket({ versioned: true })
  return { s3, ...evidenceDesk({ store: { s3 } }) }
}

evidenceContract(async () => (await published()).run)

test("explain and audit take the URL anywhere, and explain writes the very archive that was published", async () => {
  const { s3, root, bundle, publicKey } = await published()
  const url = await bundle()
  expect(url).toMatch(new RegExp(`^s3://${s3.bucket}/bundles/v-.*\\.tar\\.zst$`))
  expect(fs.readdirSync(path.join(root, ".harness/bundles"))).toEqual([])
  const auditor = new Project()
  expect(await auditor.ci("audit", url, "--key", publicKey)).toMatchObject({ code: 0, verdict: "DIVERGED" })
  expect((await auditor.must("explain", url, "--out", "copy.tar.zst")).stdout).toMatch(/4899.*4901/)
  const [object] = await minio.contents(s3.bucket)
  expect(fs.readFileSync(auditor.path("copy.tar.zst")).equals(object!.bytes)).toBe(true)
})

test("erasures at once both reach a published bundle, and no earlier version stays", async () => {
  const { s3, run, bundle, audit } = await published()
  const url = await bundle()
  const [ref] = await run(listBundles)
  const erase = (n: number) =>
    eraseFromBundle(ref!, { fixtureIds: new Set([priced(1, n)[0]!.fixture.id]), reason: "request" })
  await run(Effect.all([erase(0), erase(2)], { concurrency: 2 }))
  expect(await audit(url)).toMatchObject({ result: "erased", problems: { length: 2 } })
  expect(await minio.contents(s3.bucket)).toHaveLength(1)
})

test("quarantine takes a bundle out of the bucket", async () => {
  const { s3, run, bundle, audit } = await published()
  await bundle()
  const location = await run(Effect.flatMap(listBundles, ([ref]) => quarantineBundle(ref!)))
  expect(await minio.contents(s3.bucket)).toEqual([])
  expect((await audit(location!)).result).toBe("holds")
})
