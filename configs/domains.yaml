# A domain picks the beta of the headline F score, and the report prints the reason.
# To define your own, give `domain` a mapping with these keys and a `name`,
# or the path of a YAML file that holds one.
general:
  beta: 1
  why: A false alarm and a miss matter alike.
search:
  beta: 1
  why: An irrelevant result and a missing one matter alike.
medical_screening:
  beta: 2
  why: A missed case costs more than a follow-up test.
  clinical: true
spam_filter:
  beta: 0.5
  why: A lost real message costs more than a spam let through.
fraud:
  beta: 1
  why: Blocking a customer and losing money both hurt.
fraud_alerting:
  beta: 0.5
  why: The alerting policy puts few false alarms first.
stock_picking:
  beta: 0.5
  why: A bad buy loses money, and a missed rise does not.
nlp:
  beta: 1
  why: Macro F1 is the convention for intents and topics.
ner:
  beta: 1
  why: Micro F1 over whole spans is the convention for named entities.
  task: spans
object_detection:
  beta: null
  why: The convention is mean average precision, which needs no threshold and so no beta.
  task: detection
