import { once } from "node:events"
import fs from "node:fs"
import https from "node:https"
import net from "node:net"
import path from "node:path"
import tls from "node:tls"
import { afterAll, describe, expect, it, onTestFinished } from "vitest"
import { startActiveMq } from "../../support/activemq.ts"
import { selfSigned } from "../../support/certificate.ts"
import { serverFolder } from "../../support/daemon.ts"
import { startMysql } from "../../support/mysql.ts"
import { startPostgres } from "../../support/postgres.ts"
import { call, freePort } from "../../support/servers.ts"
import { QUICK, unavailable, watching } from "./watching.ts"

const folder = serverFolder("tls")
afterAll(() => fs.rmSync(folder, { recursive: true }))
const { file: ca, keyFile, ...identity } = selfSigned(folder)

async function listening(server: net.Server) {
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  return (server.address() as net.AddressInfo).port
}

/** The tap sees `work` when it trusts the certificate, and attaches neither without the CA nor under another name. */
async function checks(tap: { url: string; [setting: string]: unknown }, work: () => unknown) {
  await expect(watching({ tap })).rejects.toMatchObject(unavailable(/self.signed/))
  const misnamed = { ...tap, ca, url: tap.url.replace("localhost", "127.0.0.1") }
  await expect(watching({ tap: misnamed })).rejects.toMatchObject(unavailable(/altnames|needs the host name/))
  const watch = await watching({ tap: { ...tap, ca, ...QUICK } })
  expect(await watch.step(work)).toHaveLength(1)
}

describe("over TLS, with the least privileges", () => {
  it("STOMP", async () => {
    const broker = await startActiveMq()
    onTestFinished(broker.stop)
    const port = await listening(
      tls.createServer(identity, (socket) => {
        const inner = net.connect(broker.port, "127.0.0.1").on("error", () => socket.destroy())
        socket
          .on("error", () => inner.destroy())
          .pipe(inner)
          .pipe(socket)
      }),
    )
    const send = await broker.client()
    const tap = { kind: "stomp", url: `stomp+ssl://shop:${broker.password}@localhost:${port}`, topics: ["/topic/a"] }
    await checks(tap, () => send("SEND", { destination: "/topic/a" }, Buffer.from("one")))
  })

  it("MariaDB", async () => {
    const server = await startMysql("mariadb", [`--ssl-cert=${ca}`, `--ssl-key=${keyFile}`])
    onTestFinished(server.stop)
    const { url, sql } = await server.database()
    await sql(`CREATE TABLE t (n INT); CREATE USER tap@localhost IDENTIFIED BY 'p@ss' REQUIRE SSL;
      GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO tap@localhost; GRANT SELECT ON test_1.* TO tap@localhost`)
    const tap = { kind: "mysql", url: url.replace("mysql://root@127.0.0.1", "mysql+ssl://tap:p%40ss@localhost") }
    await checks(tap, () => sql("INSERT INTO t VALUES (1)"))
  })

  it("PostgreSQL", async () => {
    const server = await startPostgres({ logical: true })
    onTestFinished(server.stop)
    const data = await server.sql("SHOW data_directory")
    for (const [name, content] of [
      ["server.crt", identity.cert],
      ["server.key", identity.key],
    ] as const) {
      fs.writeFileSync(path.join(data, name), content, { mode: 0o600 })
      fs.chownSync(path.join(data, name), fs.statSync(data).uid, fs.statSync(data).gid)
    }
    await server.sql("ALTER SYSTEM SET ssl = on")
    await server.sql(`CREATE TABLE t (n INT); ALTER TABLE t REPLICA IDENTITY FULL;
      CREATE ROLE tap LOGIN REPLICATION PASSWORD 'made-up'; SELECT pg_reload_conf()`)
    await expect.poll(() => server.sql("SHOW ssl")).toBe("on")
    const tap = { kind: "postgres", url: `postgres+ssl://tap:made-up@localhost:${server.port}/postgres` }
    await checks(tap, () => server.sql("SET synchronous_commit = off; INSERT INTO t VALUES (1)"))
  })

  it("an upstream", async () => {
    const port = await listening(https.createServer(identity, (_, outgoing) => outgoing.end("paid")))
    const listen = `127.0.0.1:${await freePort()}`
    const watch = await watching({ pay: { kind: "http", listen, upstream: `https://localhost:${port}`, ca, ...QUICK } })
    const [charge] = await watch.step(() => call(`http://${listen}`))
    expect(`${charge!.answer!.body}`).toBe("paid")
  })
})
