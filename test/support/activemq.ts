import fs from "node:fs"
import path from "node:path"
import { onTestFinished } from "vitest"
import { connectStomp } from "../../src/adapters/effects/taps/stomp-connection.ts"
import { daemon, installed, serverFolder } from "./daemon.ts"
import { freePort } from "./servers.ts"

const USER = "shop"
const PASSWORD = "made-up-password"

const configuration = (port: number) => `
<beans xmlns="http://www.springframework.org/schema/beans" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans-2.0.xsd
  http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" useJmx="false" persistent="false">
    <destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>
      <compositeQueue name="work" forwardOnly="false"><forwardTo><topic physicalName="mirror.work"/></forwardTo></compositeQueue>
    </virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>
    <plugins><simpleAuthenticationPlugin><users>
      <authenticationUser username="${USER}" password="${PASSWORD}" groups="users"/>
    </users></simpleAuthenticationPlugin></plugins>
    <transportConnectors><transportConnector name="stomp" uri="stomp://127.0.0.1:${port}"/></transportConnectors>
  </broker>
</beans>`

/** A real broker that wants a password, and copies the queue `work` to the topic `mirror.work`. Call `stop`. */
export async function startActiveMq() {
  const jar = installed("/usr/share/activemq/bin/activemq.jar")
  const folder = serverFolder("activemq")
  const port = await freePort()
  const file = path.join(folder, "activemq.xml")
  fs.writeFileSync(file, configuration(port).trim())
  const places = ["base", "conf", "data"].map((name) => `-Dactivemq.${name}=${folder}`)
  const java = [
    "java",
    "-Xmx256m",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Dactivemq.home=/usr/share/activemq",
  ]
  const { stop } = await daemon([...java, ...places, "-jar", jar, "start", `xbean:file:${file}`], port, folder)
  return {
    url: `stomp://${USER}:${PASSWORD}@127.0.0.1:${port}`,
    port,
    password: PASSWORD,
    stop,
    /** An application's own connection, until the test ends. */
    client: (onMessage: Parameters<typeof connectStomp>[2] = () => {}) =>
      connectStomp(
        { host: "127.0.0.1", port, path: "", user: USER, password: PASSWORD },
        { lost: () => {}, defer: (close) => onTestFinished(() => void close()) },
        onMessage,
      ),
  }
}
