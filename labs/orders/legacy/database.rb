require "socket"

# Just enough of MySQL's text protocol for a user without a password. Debian's mysql2 is compiled for a newer Ruby.
class Database
  Error = Class.new(StandardError)
  PROTOCOL_41 = 0x200
  SECURE_CONNECTION = 0x8000
  CONNECT_WITH_DB = 0x8
  UTF8MB4 = 45

  def self.open
    database = new
    yield database
  ensure
    database&.close
  end

  def initialize
    @socket = TCPSocket.new(*ENV.fetch("LAB_ADDRESS_MYSQL").split(":"))
    receive
    flags = PROTOCOL_41 | SECURE_CONNECTION | CONNECT_WITH_DB
    transmit([flags, 1 << 24, UTF8MB4, "root", 0, "orders"].pack("VVCx23Z*CZ*"), 1)
    receive
  end

  # Gives rows as hashes of text. Each ? stands for one of the values.
  def query(sql, *values)
    transmit("\x03".b + sql.gsub("?") { quote(values.shift) }.b, 0)
    return [] if receive.getbyte(0).zero?
    names = section.map { |column| cells(column, 5).last }
    section.map { |row| names.zip(cells(row, names.size)).to_h }
  end

  def transaction
    query("BEGIN")
    result = yield
    query("COMMIT")
    committed = true
    result
  ensure
    query("ROLLBACK") unless committed
  end

  def close
    transmit("\x01", 0)
    @socket.close
  end

  private

  def quote(value)
    return "NULL" if value.nil?
    value.is_a?(Integer) ? value.to_s : "'#{value.gsub(/['\\]/) { |mark| mark * 2 }}'"
  end

  def transmit(payload, sequence)
    @socket.write([payload.bytesize | sequence << 24].pack("V") + payload)
  end

  def receive
    payload = @socket.read(@socket.read(4).unpack1("V") & 0xffffff)
    raise Error, payload[9..-1] if payload.getbyte(0) == 0xff
    payload
  end

  def section
    packets = []
    until (packet = receive).getbyte(0) == 0xfe && packet.bytesize < 9
      packets << packet
    end
    packets
  end

  def cells(packet, count)
    Array.new(count) do
      length = packet.slice!(0).ord
      next if length == 0xfb
      length = packet.slice!(0, 2).unpack1("v") if length == 0xfc
      packet.slice!(0, length).force_encoding("UTF-8")
    end
  end
end
