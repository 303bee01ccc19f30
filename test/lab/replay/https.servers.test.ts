import { once } from "node:events"
import https from "node:https"
import type { AddressInfo } from "node:net"
import { expect, it, onTestFinished } from "vitest"
import { selfSigned } from "../../support/certificate.ts"
import { scratchFolder, shop } from "../../support/project.ts"

it("records and replays an HTTPS target with its private CA, and trusts it with no other", async () => {
  const [own, foreign] = [selfSigned(scratchFolder()), selfSigned(scratchFolder())]
  const serve = async () => {
    const server = https.createServer(own, ({ headers }, outgoing) => outgoing.end(`see https://${headers.host}/next`))
    await once(server.listen(0, "localhost"), "listening")
    onTestFinished(() => server.close().closeAllConnections())
    return `https://localhost:${(server.address() as AddressInfo).port}`
  }
  const [legacy, candidate] = [await serve(), await serve()]
  const adapter = (ca: string) => ({
    legacy: { url: legacy, ca: own.file },
    candidate: { url: candidate, ca, sources: ["rewrite/**"] },
    units: { items: {} },
  })

  const { project, record, verify } = await shop({ legacy: {}, adapter: adapter(own.file) })
  await record()
  expect(await verify()).toMatchObject({ verdict: "PARITY", sampleSize: 1 })
  project.configure({ adapters: { shop: adapter(foreign.file) } })
  expect(await verify()).toMatchObject({ unverifiableReason: "CANDIDATE_UNREACHABLE" })
})
