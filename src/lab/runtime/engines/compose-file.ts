import path from "node:path"
import type { Stack } from "../stack/stack.ts"
import { NOBODY } from "./bubblewrap.ts"
import { INSIDE } from "./engine.ts"

/** The container that holds the network and the sockets. No service can have this name. */
export const GATE = "lab.gate"

/** Compose would read a dollar sign as a variable. */
const literal = (text: string): string => text.replaceAll("$", "$$$$")

/**
 * The Compose file of one instance. Its containers idle, and the boot runs each service's commands in them, so order,
 * health checks and seeding are the same code as in the sandbox. They share the gate's loopback for the same reason.
 */
export const composeFile = ({ name, manifest }: Stack, instance: string): object => {
  const mount = (folder: keyof typeof INSIDE): object => ({
    type: "bind",
    source: literal(path.join(instance, folder)),
    target: INSIDE[folder],
    read_only: folder === "files",
  })
  const container = (image: string | undefined): object => ({
    image,
    profiles: [`lab-${name}`],
    pull_policy: "never",
    entrypoint: ["sleep", "2147483647"],
    init: true,
    user: `${NOBODY}:${NOBODY}`,
    read_only: true,
    tmpfs: ["/tmp:exec,mode=1777"],
    cap_drop: ["ALL"],
    security_opt: ["no-new-privileges:true"],
    logging: { driver: "none" },
  })
  const services = Object.entries(manifest.services).map(([service, { image }]) => [
    service,
    {
      ...container(image),
      network_mode: `service:${GATE}`,
      working_dir: INSIDE.files,
      volumes: [mount("files")],
      // A name with no value is taken from the environment of `compose up`, so no credential is written down.
      environment: ["HOME=/tmp", "TZ=UTC", ...manifest.credentials],
    },
  ])
  return {
    name: path.basename(instance).toLowerCase(),
    networks: { lab: { internal: true } },
    services: {
      [GATE]: { ...container(manifest.compose?.gate), networks: ["lab"], volumes: [mount("sockets")] },
      ...Object.fromEntries(services),
    },
  }
}
