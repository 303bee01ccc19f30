import fs from "node:fs"

export interface Process {
  readonly pid: number
  readonly parent: number
  readonly name: string
  readonly commandLine: string
  /** Empty for another user's process. */
  readonly folder: string
}

/** Any process may end between being listed and being read. */
function orEmpty(read: () => string): string {
  try {
    return read()
  } catch {
    return ""
  }
}

function inspect(pid: string): Array<Process> {
  const [, name, parent] = /\((.*)\) \S (\d+)/s.exec(orEmpty(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8"))) ?? []
  if (name === undefined) return []
  const commandLine = orEmpty(() => fs.readFileSync(`/proc/${pid}/cmdline`, "utf8"))
  const folder = orEmpty(() => fs.readlinkSync(`/proc/${pid}/cwd`))
  return [{ pid: Number(pid), parent: Number(parent), name, commandLine, folder }]
}

/** What runs on this Linux machine. */
export const processes = (): Array<Process> =>
  fs
    .readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(inspect)

export const processesWith = (text: string): Array<Process> =>
  processes().filter(({ commandLine }) => commandLine.includes(text))

export const descendantsOf = (ancestor: number, all: ReadonlyArray<Process> = processes()): Array<Process> =>
  all.filter(({ parent }) => parent === ancestor).flatMap((child) => [child, ...descendantsOf(child.pid, all)])
