#!/bin/sh
# An ActiveMQ broker that speaks STOMP on $PORT and keeps nothing.
exec java -Xmx192m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
  -Dactivemq.home=/usr/share/activemq -Dactivemq.base="/tmp/activemq-$PORT" \
  -jar /usr/share/activemq/bin/activemq.jar \
  start "broker:(stomp://127.0.0.1:$PORT)?persistent=false&useJmx=false"
