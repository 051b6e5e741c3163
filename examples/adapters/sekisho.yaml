# sekisho.yaml
store: memory # leave this out to keep sessions across restarts
tools:
  read_inbox: { reads: [untrusted, private], effect: none, authors: [from] }
  send_email: { reads: [], effect: send, targets: { to: address } }
