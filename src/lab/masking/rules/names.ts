import { CARD_DIGITS, DIGITS, FULL_NAME, OPAQUE_VALUE, PLAIN, type Rule } from "./rule.ts"

const PARTIES =
  "customer,person,patient,employee,recipient,passenger,guest,buyer,payer,payee,beneficiary,holder,applicant,subscriber,student,driver,shopper,traveler,traveller,attendee,borrower,spouse,debtor,creditor"
export const PERSONS = `${PARTIES},user,member,contact,owner,author,sender,profile,people,me`

/** These may as well be an organization or a program. */
const ROLES =
  "user,member,contact,owner,sender,receiver,reviewer,signer,assignee,client,counterparty,consumer,tenant,manager,guardian,doctor"
/** Their name is nobody's, even beside an address or a phone number. */
const THINGS =
  "product,variant,plan,category,brand,package,plugin,app,project,repo,repository,shop,store,merchant,company,organization,organisation,bank,hotel,restaurant,warehouse"
const WHOSE = "bill,ship,billing,shipping,billto,shipto,avs,owner,holder,customer,home"

const NUMBER = "number,num,no,nr,nbr"

/**
 * A name matches by its last words, which are its head noun: `userEmail` is an email, and `emailVerifiedAt` is not.
 * The first row that matches decides. Braces hold choices, `*` lets the name start inside a word, and `=` lets
 * nothing stand before it.
 */
export const NAMES: ReadonlyArray<readonly [names: string, rule: Rule | undefined]> = [
  ["{page,next,prev,previous,continuation,pagination,cursor,sync,resume,scroll,idempotency} token", PLAIN],
  ["authorization|auth header", { kind: "credential", syntax: "authorization" }],
  ["set cookie", { kind: "cookie", syntax: "set-cookie", total: true }],
  ["cookie", { kind: "cookie", syntax: "cookie", total: true }],
  ["*{csrf,xsrf}{,token}|{csrf middleware,authenticity,verification} token|wpnonce|view state", { kind: "csrf" }],
  ["*{password,passwd,passphrase,passcode}|pwd|pw|=pass|user pass|pin{,code}|otp|totp", { kind: "password" }],
  ["{security,secret} answer|{otp,mfa,2fa,recovery,backup,verification,reset} code", { kind: "password" }],
  ["passwort|kennwort|mot de passe|contrase{n,ñ}a|senha|wachtwoord", { kind: "password" }],
  ["tokens", { kind: "credential", only: OPAQUE_VALUE }],
  ["*{token,secret,session id,sessid,api key}|token data|jwt|credential|saml response", { kind: "credential" }],
  ["{auth,authorization} code|code verifier|client assertion|=x {auth,session}", { kind: "credential" }],
  [
    "{secret,private,access,auth,app,client,consumer,signing,encryption,session,subscription,master} key{,id}",
    { kind: "credential" },
  ],
  [
    `auth|bearer|session|sid|signature|sig|reset|token id|query code|=x key|hmac|sha sign|{query,license,merchant,transaction,secure,security,shared,account,service,admin,${PERSONS}} key`,
    { kind: "credential", only: OPAQUE_VALUE, doubtful: true },
  ],
  ["{card,cc,account} holder{,name,sname}|name on card|{card,cc} name", { kind: "name" }],
  [`{card,creditcard,debitcard,cc} {${NUMBER},code}|pan|primary account number`, { kind: "card" }],
  ["{card,creditcard,cc} {exp,expire,expiry,expiration}{,date,month,year}", { kind: "card" }],
  ["{,cc} {exp,expire,expiry,expiration} {month,mon,year,yr}", { kind: "card" }],
  [`*{cvv,cvc}|{cvv,cvc,cv} {${NUMBER},code,data}|csc|cvn|security code|card sec`, { kind: "card" }],
  [`card {verification,validation}{,${NUMBER},code}|cryptogram|cavv|pin block|magstripe`, { kind: "card" }],
  ["track {1,2,data}", { kind: "card", only: /\d{12}/ }],
  ["*card|cc|payment number", { kind: "card", only: CARD_DIGITS }],
  [
    `*iban|bban|bank account{,detail}|{account,acct,routing} {${NUMBER}}|sort code|clabe|kontonummer`,
    { kind: "bank-account" },
  ],
  ["{ach,bacs,eft,sepa,wire} {account,routing}", { kind: "bank-account", only: DIGITS }],
  ["*email{,address,addr}|mail{,address}|courriel|correo", { kind: "email" }],
  [`{,tele,cell,mobile,home,work} phone{,${NUMBER}}|msisdn`, { kind: "phone" }],
  [`mobile|tel|fax|{mobile,tel,fax,cell,contact} {${NUMBER}}`, { kind: "phone" }],
  [
    `*phone|*{phone,tel}{${NUMBER}}|telecom|cell|whatsapp|*tel{e,é}f{on,ono,one,oon}{,nummer}`,
    { kind: "phone", only: DIGITS },
  ],
  ["{,client,remote} ip{,v4,v6}{,address,addr}|remote {addr,address}|forwarded for", { kind: "ip" }],
  ["device {id,uuid,identifier,serial,data}|{advertising,android,visitor,hardware,browser} id", { kind: "device" }],
  ["device", { kind: "device", only: OPAQUE_VALUE, doubtful: true }],
  ["fingerprint{,id}|imei|imsi|idfa|idfv|gaid|udid|mac {addr,address}", { kind: "device" }],
  ["{fraud,risk} {,check,assessment,case,review,event} {id,ref,reference}|blackbox", { kind: "fraud-id" }],
  [
    "dob|bday|{,date of}birth|birth {date,datetime,day,year,place}|born{,on,at}|geburts{datum,tag}|geboortedatum|naissance|nacimiento|nascimento|nascita",
    { kind: "birth-date" },
  ],
  [
    `ssn|ein|itin|mrn|{tax,national} {id,number}|{id,identity,nhs,national insurance,medical record} {${NUMBER}}`,
    { kind: "national-id" },
  ],
  ["cpf|dni|bsn|nino|pesel|aadhaar|personnummer|codice fiscale", { kind: "national-id" }],
  ["{social security,passport}{,number,no}|driver{,s} licen{c,s}e{,number,no}", { kind: "national-id" }],
  ["{web,site,url,base,listen,bind} address", undefined],
  [
    "*address{,line}|*addr{,line,ln}|*street{,name,number}|pstl adr|adr line|apartment|apt {number,num,no}|house {number,no}|post{,al} code|zip{,code}|po box",
    { kind: "address" },
  ],
  [`*{${WHOSE}} {city,town,zip,postal}|{address,delivery} {city,town}`, { kind: "address" }],
  [
    "*adresse|anschrift|stra{ss,ß}e|hausnummer|plz|adres|straat|rue|code postal|direcci{o,ó}n|calle|endere{c,ç}o|indirizzo",
    { kind: "address" },
  ],
  ["line {1,2,3}", { kind: "address", doubtful: true }],
  [`{${THINGS}}{,full,display,legal} name`, PLAIN],
  ["*{first,last,sur} name|*{bill,ship}{f,l}name|avs name|{dbtr,cdtr} nm", { kind: "name" }],
  ["vorname|nachname|pr{e,é}nom|apellido|sobrenome|voornaam|achternaam|cognome", { kind: "name" }],
  [
    "{first,last,middle,given,family,maiden,full,legal,sur,fore,nick,real,f,l} name|name {first,last,middle,given,family}",
    { kind: "name" },
  ],
  [
    `{${PERSONS},billing,shipping,bill,ship}{,display} name|screen name|=login|{x,auth,authenticated,forwarded,remote} user`,
    { kind: "name", doubtful: true },
  ],
  [
    `{${PARTIES},${ROLES}}{,name,display}|{created,updated,modified,approved,signed} by|attn`,
    { kind: "name", only: FULL_NAME, doubtful: true },
  ],
  ["{card,pan,cc} id", undefined],
  ["id|uuid|guid|sku|ean|gtin|upc|isbn|barcode|seq|sequence|cursor|offset|nonce|etag|hash|checksum|seed", PLAIN],
  ["version|revision|build|user agent|traceparent", PLAIN],
  [
    `{order,invoice,tracking,shipment,ticket,receipt,serial,transaction,booking,confirmation}{,${NUMBER},ref,code}`,
    PLAIN,
  ],
  ["amount|total|subtotal|price|cost|fee|tax|balance|cents|sum|rate|count|quantity|qty|size|length|score", PLAIN],
  ["at|on|date|time|timestamp|ts|epoch|ms|millis|micros|nanos|seconds|duration|created|updated|modified", PLAIN],
]
