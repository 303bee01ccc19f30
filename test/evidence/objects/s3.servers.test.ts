import { randomBytes } from "node:crypto"
import http from "node:http"
import { buffer } from "node:stream/consumers"
import { Effect } from "effect"
import { describe, expect, it, vi } from "vitest"
import { objectAt, sharedObjects } from "../../../src/evidence/objects/shared.ts"
import { useMinio } from "../../support/minio.ts"
import { type Seen, serve } from "../../support/servers.ts"
import { settingsWith } from "../../support/settings.ts"
import { fixtureStoreContract } from "../fixtures/contract.ts"
import { liveStore } from "../fixtures/live.ts"
import { objectStoreContract } from "./contract.ts"

const run = Effect.runPromise
const minio = useMinio()

const objectsIn = (s3: object) => sharedObjects(settingsWith({ config: { store: { s3 } } }), "things")!

describe("objects in a bucket", () => objectStoreContract(async () => objectsIn(await minio.bucket())))

describe("fixture sets in a bucket that keeps versions", () =>
  fixtureStoreContract(async () =>
    liveStore({ store: { s3: { ...(await minio.bucket({ versioned: true })), prefix: "team/a/" } } }),
  ))

it("opens an object by its URL, with no configuration", async () => {
  const s3 = await minio.bucket()
  const objects = objectsIn({ ...s3, prefix: "/team/" })
  await run(objects.put("a/b", Buffer.from("here")))
  expect(objects.locate("a/b")).toBe(`s3://${s3.bucket}/team/things/a/b`)
  const found = objectAt(objects.locate("a/b"))!
  expect(String(await run(found.objects.read(found.key)))).toBe("here")
})

it("keeps no earlier version of what it replaces or removes", async () => {
  const s3 = await minio.bucket({ versioned: true })
  const objects = objectsIn(s3)
  for (const key of ["replaced", "removed", "killed/key"]) await run(objects.put(key, Buffer.from("old")))
  await run(objects.replace("replaced", Buffer.from("new"), (await run(objects.revision("replaced")))!))
  await run(objects.remove("removed"))
  await minio.client.putObject({ Bucket: s3.bucket, Key: "things/killed/key", Body: "new" })
  await run(objects.sweep("killed"))
  expect((await minio.contents(s3.bucket)).map(({ bytes }) => String(bytes))).toEqual(["new", "new"])
})

it("names a missing bucket, and missing credentials", async () => {
  const absent = objectsIn({ ...minio.s3, bucket: "absent" })
  for (const attempt of [absent.read("key"), absent.list(""), absent.put("key", Buffer.from("x"))]) {
    expect((await run(Effect.flip(attempt))).message).toMatch(/s3:\/\/absent\/things.*bucket does not exist/)
  }
  vi.stubEnv("AWS_SECRET_ACCESS_KEY", "")
  const refusal = await run(Effect.flip(objectsIn(minio.s3).list("")))
  vi.stubEnv("AWS_SECRET_ACCESS_KEY", minio.env.AWS_SECRET_ACCESS_KEY)
  expect(refusal.message).toContain("Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
})

describe("over a bad connection", () => {
  type Fault = (outgoing: http.ServerResponse, answer: http.IncomingMessage, body: Buffer) => void

  const forward = ({ method, path, headers: { expect: _, ...headers }, body }: Seen) =>
    new Promise<http.IncomingMessage>((resolve) => {
      http.request(minio.s3.endpoint, { method, path, headers, agent: false }, resolve).end(body)
    })

  /** Each fault takes the place of one of MinIO's answers. */
  async function behindProxy() {
    const faults: Fault[] = []
    const proxy = await serve(async (seen, outgoing) => {
      const answer = await forward(seen)
      const body = await buffer(answer)
      if (faults.length > 0) return faults.shift()!(outgoing, answer, body)
      return { status: answer.statusCode, headers: answer.headers, body }
    })
    return { faults, objects: objectsIn({ ...(await minio.bucket()), endpoint: proxy.url }) }
  }

  it("knows its own write when the answer to it was lost", async () => {
    const { faults, objects } = await behindProxy()
    faults.push((outgoing) => void outgoing.destroy())
    expect(await run(objects.put("key", Buffer.from("mine")))).toBe(true)
    expect(faults).toEqual([])
  })

  it("asks again after a refusal, and takes up a download that breaks off", async () => {
    const { faults, objects } = await behindProxy()
    const content = randomBytes(300_000)
    await run(objects.put("key", content))
    const breakOff: Fault = (outgoing, answer, body) =>
      void outgoing
        .writeHead(answer.statusCode!, answer.headers)
        .write(body.subarray(0, 70_000), () => outgoing.destroy())
    faults.push((outgoing) => void outgoing.writeHead(503).end(), breakOff, breakOff)
    expect((await run(objects.read("key")))!.equals(content)).toBe(true)
    expect(faults).toEqual([])
  })
})
