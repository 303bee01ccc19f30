import { lstatSync, readlinkSync } from "node:fs"
import type { Argv } from "../child.ts"

export interface Mount {
  readonly from: string
  readonly at: string
  readonly writable?: boolean
}

export const LAB_UID = 1000
export const NOBODY = 65_534

/** The system's programs and libraries, and nothing that describes this machine or its users. */
const system = (): Array<string> => [
  ...["--ro-bind", "/usr", "/usr"],
  ...["/bin", "/sbin", "/lib", "/lib64"].flatMap((folder) =>
    lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()
      ? ["--symlink", readlinkSync(folder), folder]
      : ["--ro-bind-try", folder, folder],
  ),
  ...["/etc/alternatives", "/etc/ld.so.cache"].flatMap((file) => ["--ro-bind-try", file, file]),
]

const bind = ({ from, at, writable }: Mount): Array<string> => [writable ? "--bind" : "--ro-bind", from, at]

const confined = (mounts: ReadonlyArray<Mount>, cwd: string, command: Argv): Argv => [
  ...["bwrap", "--unshare-all", "--unshare-user", "--uid", `${LAB_UID}`, "--gid", `${LAB_UID}`, "--cap-drop", "ALL"],
  ...["--hostname", "lab", "--die-with-parent", "--new-session", "--as-pid-1", "--clearenv", "--args", "3"],
  ...system(),
  ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
  ...mounts.flatMap(bind),
  ...["--remount-ro", "/", "--chdir", cwd],
  ...command,
]

/**
 * The command line of a sandbox, whose environment is read from descriptor 3 (see `environmentArguments`).
 *
 * Started by root, the sandbox's user would still be root to the kernel, so it drops to nobody first. Nobody cannot
 * reach into root's home, so an outer mount namespace lays the folders out where it can.
 */
export const bubblewrap = (mounts: ReadonlyArray<Mount>, cwd: string, command: Argv): Argv => {
  if (process.getuid?.() !== 0) return confined(mounts, cwd, command)
  const staged = mounts.map((mount, index) => ({ ...mount, from: `/tmp/${index}` }))
  return [
    ...["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/tmp"],
    ...mounts.flatMap((mount, index) => bind({ ...mount, at: staged[index]!.from })),
    ...["--chdir", "/", "setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"],
    ...confined(staged, cwd, command),
  ]
}

/** Through a pipe, credentials stand in no process list. */
export const environmentArguments = (env: Readonly<Record<string, string>>): string =>
  Object.entries(env)
    .map(([name, value]) => `--setenv\0${name}\0${value}\0`)
    .join("")
