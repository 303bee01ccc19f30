#!/bin/sh
# Answers one HTTP request on standard input with the text of /tmp/state. It runs wherever sh and socat do.
while read -r line && [ "${#line}" -gt 1 ]; do :; done
body=$(cat /tmp/state)
printf 'HTTP/1.1 200 OK\r\nContent-Length: %s\r\nConnection: close\r\n\r\n%s' "${#body}" "$body"
