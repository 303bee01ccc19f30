import mysql from "mysql2/promise"
import { execFile } from "node:child_process"
import os from "node:os"
import path from "node:path"
import { promisify } from "node:util"
import { onTestFinished } from "vitest"
import { daemon, installed, serverFolder } from "./daemon.ts"
import { freePort } from "./servers.ts"
import { tool } from "./tools.ts"

/** MySQL 5.7 or MariaDB with a row binlog, on a free loopback port. Call `stop`. */
export async function startMysql(engine: "mysql" | "mariadb", more: string[] = []) {
  const folder = serverFolder(engine)
  const port = await freePort()
  const common = [
    "--no-defaults",
    `--datadir=${path.join(folder, "data")}`,
    `--user=${os.userInfo().username}`,
    "--innodb-log-file-size=4M",
    "--innodb-flush-log-at-trx-commit=0",
  ]
  const server = engine === "mysql" ? tool("mysql", "mysqld") : installed("/usr/sbin/mariadbd")
  const [initializer, ...flags] =
    engine === "mysql"
      ? [server, "--initialize-insecure"]
      : [installed("/usr/bin/mariadb-install-db"), "--auth-root-authentication-method=normal", "--skip-test-db"]
  await promisify(execFile)(initializer!, [...common, ...flags])
  const listening = [`--port=${port}`, "--bind-address=127.0.0.1", `--socket=${path.join(folder, "socket")}`]
  const logging = ["--log-bin=binlog", "--binlog-format=ROW", "--server-id=1", "--sync-binlog=0"]
  const { stop } = await daemon(
    [server, ...common, ...listening, ...logging, "--character-set-server=utf8mb4", ...more],
    port,
    folder,
  )
  let databases = 0
  return {
    stop,
    /** An empty database, and a session on it until the test ends. */
    async database() {
      const name = `test_${++databases}`
      const session = await mysql.createConnection({ host: "127.0.0.1", port, user: "root", multipleStatements: true })
      session.on("error", () => {})
      onTestFinished(() => session.destroy())
      await session.query(`CREATE DATABASE ${name}; USE ${name}; SET time_zone = '+00:00'`)
      return { url: `mysql://root@127.0.0.1:${port}/${name}`, sql: (text: string) => session.query(text) }
    },
  }
}
