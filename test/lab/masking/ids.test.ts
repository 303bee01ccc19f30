import { randomUUID } from "node:crypto"
import { expect, it } from "vitest"
import type { RawRequest } from "../../../src/index.ts"
import { answer, jsonIn, rig } from "../../support/rig.ts"

let count = 100_000
const counted = () => count++

/** Makes things, and gives each back to a request that names it. `echo` may give back another. */
const service = (name: string, fresh: () => unknown, echo = (id: unknown) => id) => {
  const ids: Array<unknown> = []
  return ({ method, path }: RawRequest) => {
    if (method === "POST") return answer({ [name]: ids[ids.push(fresh()) - 1] })
    const id = ids.find((one) => path.includes(String(one)))
    return id === undefined ? answer({}, {}, 404) : answer({ [name]: echo(id) })
  }
}

it.each([
  ["readable where it is made and masked in a later path", "id", randomUUID, "/sessions/"],
  ["readable where it is made and masked in a later query", "id", randomUUID, "/things?device_id="],
  ["masked where it is made and readable in a later path", "accountNumber", counted, "/accounts/"],
])("an id rule carries and checks an id that is %s", async (_, name, fresh, route) => {
  const shop = rig({ legacy: service(name, fresh), candidate: service(name, fresh), unit: { mutations: true } })
  await shop.record(async (send) => send(`GET ${route}${jsonIn(await send("POST /make"))[name]}`))
  await shop.rule(`response.body.${name}`, "id")
  expect(await shop.outcome()).toBe("PARITY")
  shop.sides.candidate = service(name, fresh, () => fresh())
  expect(await shop.outcome()).toBe(`response.body.${name}`)
})
