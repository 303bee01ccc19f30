import { CARD_DIGITS, FULL_NAME, OPAQUE_VALUE, PLAIN, type Rule } from "./rule.ts"

const PARTIES =
  "customer,person,patient,employee,recipient,passenger,guest,buyer,payer,payee,beneficiary,holder,applicant,subscriber,student,driver"
export const PERSONS = `${PARTIES},user,member,contact,owner,author,sender,profile,people,me`

const NUMBER = "number,num,no,nr"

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
  ["*{password,passwd,passphrase,passcode}|pwd|=pass|user pass|pin{,code}|otp|totp", { kind: "password" }],
  ["{security,secret} answer|{otp,mfa,2fa,recovery,backup,verification,reset} code", { kind: "password" }],
  ["tokens", { kind: "credential", only: OPAQUE_VALUE }],
  ["*{token,secret,session id,sessid,api key}|jwt|credential|saml response", { kind: "credential" }],
  ["{auth,authorization} code|code verifier|client assertion|=x {auth,session}", { kind: "credential" }],
  [
    "{secret,private,access,auth,app,client,consumer,license,signing,encryption,session,subscription,master} key{,id}",
    { kind: "credential" },
  ],
  [
    `auth|bearer|session|sid|signature|sig|reset|token id|query code|{query,${PERSONS}} key`,
    { kind: "credential", only: OPAQUE_VALUE, doubtful: true },
  ],
  ["{card,cc,account} holder{,name}|name on card|card name", { kind: "name" }],
  [`{card,creditcard,debitcard,cc} {${NUMBER},code}|pan|primary account number`, { kind: "card" }],
  ["{card,creditcard,cc} {exp,expiry,expiration}{,date,month,year}|{exp,expiry} {month,year}", { kind: "card" }],
  ["cvv|cvc|csc|cvn|security code", { kind: "card" }],
  ["*card|cc|payment number", { kind: "card", only: CARD_DIGITS }],
  [`*iban|bban|bank account|{account,acct,routing} {${NUMBER}}|sort code`, { kind: "bank-account" }],
  ["*email{,address,addr}|mail{,address}", { kind: "email" }],
  [`{,tele,cell,mobile,home,work} phone{,${NUMBER}}|msisdn`, { kind: "phone" }],
  [`mobile|tel|fax|{mobile,tel,fax,cell,contact} {${NUMBER}}`, { kind: "phone" }],
  ["{,client,remote} ip{,v4,v6}{,address,addr}|remote {addr,address}|forwarded for", { kind: "ip" }],
  ["device {id,uuid,identifier,serial,data}|{advertising,android,visitor,hardware} id", { kind: "device" }],
  ["fingerprint{,id}|imei|imsi|idfa|idfv|gaid|udid|mac {addr,address}", { kind: "device" }],
  ["{fraud,risk} {,check,assessment,case,review,event} {id,ref,reference}|blackbox", { kind: "fraud-id" }],
  ["dob|{,date of}birth|birth {date,datetime,day,year,place}|born{,on,at}", { kind: "birth-date" }],
  ["ssn|{tax,national} {id,number}", { kind: "national-id" }],
  ["{social security,passport}{,number,no}|driver{,s} licen{c,s}e{,number,no}", { kind: "national-id" }],
  ["*address{,line}|addr|street{,name,number}|house {number,no}|post{,al} code|zip{,code}|po box", { kind: "address" }],
  ["{address,billing,shipping,bill,ship,delivery,home} {city,town}", { kind: "address" }],
  ["line {1,2,3}", { kind: "address", doubtful: true }],
  [
    "{first,last,middle,given,family,maiden,full,legal,sur,fore,nick,real,f,l} name|name {first,last,middle,given,family}",
    { kind: "name" },
  ],
  [`{${PERSONS},billing,shipping,bill,ship}{,display} name|screen name|=login`, { kind: "name", doubtful: true }],
  [`{${PARTIES}}|{created,updated,modified,approved} by`, { kind: "name", only: FULL_NAME, doubtful: true }],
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
