require 'json'
require 'securerandom'
require 'sinatra/base'
require 'socket'
require 'time'
require 'yaml'

class Forex < Sinatra::Base
  PER_DOLLAR = YAML.load_file(File.expand_path('../rates.yml', __FILE__)).freeze
  MINOR_UNITS = Hash.new(2).merge('JPY' => 0, 'IDR' => 0, 'KWD' => 3).freeze
  SPREAD = 0.0075

  set :bind, '127.0.0.1'
  set :server, 'webrick'
  set :server_settings,
      :AccessLog => [],
      :AcceptCallback => proc { |socket| socket.setsockopt(Socket::IPPROTO_TCP, Socket::TCP_NODELAY, 1) }

  before { content_type :json }

  helpers do
    def refuse(code, message)
      halt code, { :error => message }.to_json
    end

    def currency(text, code)
      name = text.to_s.upcase
      PER_DOLLAR.has_key?(name) ? name : refuse(code, "unknown currency: #{name}")
    end

    def rate(from, to)
      (PER_DOLLAR[to] / PER_DOLLAR[from]).round(6)
    end
  end

  get '/rates/:base' do
    base = currency(params[:base], 404)
    wanted = params[:symbols] ? params[:symbols].split(',').map { |s| currency(s, 422) } : PER_DOLLAR.keys
    rates = wanted.inject({}) { |all, name| all.merge(name => rate(base, name)) }
    { :base => base, :rates => rates, :generated_at => Time.now.utc.iso8601(3) }.to_json
  end

  get '/convert' do
    from = currency(params[:from], 422)
    to = currency(params[:to], 422)
    refuse(422, 'amount must be a positive number') unless params[:amount] =~ /\A\d{1,9}(\.\d{1,3})?\z/
    amount = params[:amount].to_f
    offered = from == to ? 1.0 : (rate(from, to) * (1 - SPREAD)).round(6)
    cache_control :no_store
    {
      :quote_id => SecureRandom.uuid,
      :from => from,
      :to => to,
      :amount => amount,
      :rate => offered,
      :converted => (amount * offered).round(MINOR_UNITS[to]),
      :generated_at => Time.now.utc.iso8601(3)
    }.to_json
  end

  error Sinatra::NotFound do
    { :error => 'not found' }.to_json
  end

  run! if app_file == $0
end
