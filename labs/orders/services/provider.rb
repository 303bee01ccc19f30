# The payment provider. It is only ever called while recording.
require "json"
require "webrick"

server = WEBrick::HTTPServer.new(BindAddress: "127.0.0.1", Port: Integer(ENV.fetch("PORT")), AccessLog: [])

server.mount_proc("/charges") do |request, response|
  charge = JSON.parse(request.body)
  declined = charge["paymentMethod"] == "declined"
  response.status = declined ? 402 : 201
  response.content_type = "application/json"
  response.body = (declined ? { error: "declined" } : { reference: "ch-#{charge['orderId']}" }).to_json
end

server.start
